// A coding agent as Drift sees it: it sends its client's documented payloads, and runs the command between them.
import { randomUUID } from 'node:crypto';

const SHAPES = {
  claude: { tool: 'Bash', before: 'PreToolUse', after: 'PostToolUse', turnKey: 'prompt_id', end: 'Stop' },
  codex: { tool: 'Bash', before: 'PreToolUse', after: 'PostToolUse', turnKey: 'turn_id', end: 'Stop' },
  gemini: { tool: 'run_shell_command', before: 'BeforeTool', after: 'AfterTool', end: 'AfterAgent' },
  cursor: { before: 'beforeShellExecution', after: 'afterShellExecution', turnKey: 'generation_id', end: 'stop' },
};

export class Agent {
  home;
  client;
  shape;
  turn: string | undefined = 'first';

  constructor(home, client = 'claude') {
    Object.assign(this, { home, client, shape: SHAPES[client] });
  }

  async send(name, fields = {}) {
    const { client, home, shape } = this;
    const where =
      client === 'cursor'
        ? { conversation_id: 'talk', workspace_roots: [home.work], cursor_version: '2' }
        : { session_id: 'talk', cwd: home.work };
    const payload = {
      hook_event_name: name,
      ...where,
      ...(shape.turnKey && { [shape.turnKey]: this.turn }),
      ...fields,
    };
    const { code, stdout, stderr } = await home.drift(['hook', client], { input: JSON.stringify(payload), cwd: '/' });
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout);
  }

  /** Sends the first hook. The command is only text until the test runs it. */
  async announce(command, { tool = this.shape.tool, input = {} } = {}) {
    const id = this.client === 'gemini' ? undefined : randomUUID();
    const call = tool ? { tool_name: tool, tool_use_id: id, tool_input: { command, ...input } } : { command };
    const answer = await this.send(this.shape.before, { ...call, cwd: this.home.work });
    return { answer, end: () => this.send(this.shape.after, call) };
  }

  async run(command, options = {}) {
    const { answer, end } = await this.announce(command, options);
    this.home.sh(options.really ?? command);
    expect([answer, await end()]).toEqual([{}, {}]);
  }

  endTurn() {
    return this.send(this.shape.end);
  }
}
