// A program as a model. The real agents talk to a fake on loopback, in a sandbox that can write only in the scratch home.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { commandWords } from '../../src/model/providers/program/command.ts';
import { answerInTurn } from '../support/agent-models.ts';
import { plan } from '../support/fake-server.ts';
import { fakeServer, needs, scratchHome } from '../support/fixtures.ts';
import { sandboxFor, until } from '../support/home.ts';
import { Terminal } from '../support/tmux.ts';

const ASK = ['--model', 'mine', '--print', 'list files'];
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

function homeWithProgram(script, more = {}) {
  const home = scratchHome(`mkdir ~/tmp; cat > ~/model <<'END'\n#!/bin/sh\n${script}\nEND\nchmod +x ~/model`);
  home.env.TMPDIR = `${home.path}/tmp`;
  home.configure({ profiles: { mine: { provider: 'program', command: '~/model' } }, ...more });
  return home;
}

/** A killed process stays a zombie where nothing reaps it. */
const isRunning = (home, pid) => /^[^Z]/.test(home.sh(`ps -o stat= -p ${Number(pid)} || true`).trim());

test('a command is split as a shell would, and what needs a shell is refused', () => {
  expect(commandWords(`llm -s 'a b' "c d" e\\ f '~' *`)).toEqual(['llm', '-s', 'a b', 'c d', 'e f', '~', '*']);
  for (const command of ['', 'a | b', 'a; b', 'a && b', 'a > f', 'a $X', 'a "$(b)"', 'X=1 a', 'a &', "a 'b"])
    expect(() => commandWords(command)).toThrow('no shell');
});

test('a program gets the prompt with secrets masked, in an empty folder, and counts as remote', async () => {
  const home = homeWithProgram(
    `cat > ~/prompt; { ls -A; printf '%s|' "$@"; } > ~/saw; echo "echo $(grep -o 'HIDDEN_[0-9]*_' ~/prompt)"`,
    { profiles: {} },
  );
  const add = (...flags) => home.drift(['models', 'add', 'mine', ...flags]);
  expect((await add('--command', 'no-such-program')).stderr).toContain('not installed');
  expect((await add('claude')).stderr).toMatch(/no template claude.*codex, pi, opencode, copilot/s);
  home.sh('touch own.cfg');
  expect((await add('--command', "../model 'a b' '$HOME' own.cfg")).stdout).toContain('the service behind model');

  const { stdout, stderr } = await home.drift(['--model', 'mine', '--print', `print ${TOKEN}`]);
  expect([stdout, stderr]).toEqual([`echo ${TOKEN}\n`, expect.stringMatching(/remote.*the service behind model/)]);
  expect(home.read('../prompt')).toMatch(/^(?!.*ghp_)You turn a request.*Reply in JSON.*User: print HIDDEN_/s);
  expect([home.read('../saw'), readdirSync(home.env.TMPDIR)]).toEqual([`a b|$HOME|${home.work}/own.cfg|`, []]);

  home.sh('rm ~/prompt');
  expect((await home.drift(ASK, { env: { DRIFT_LOCAL_ONLY: '1' } })).stderr).toContain('local_only');
  expect(existsSync(`${home.path}/prompt`)).toBe(false);
});

test("a program's own error is shown, and Drift's hooks do nothing under it", async () => {
  const home = homeWithProgram(`echo "$EVENT" | "$NODE" "$ENTRY" hook claude > ~/answer
    printf '\\033[31mNot logged in.\\033[0m\\nRun login first.\\n' >&2; exit 7`);
  const event = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'touch no' } };
  home.configure({ rules: { block: ['touch no'] }, profiles: { mine: { provider: 'program', command: '~/model' } } });
  const env = {
    NODE: home.node,
    ENTRY: home.entry,
    EVENT: JSON.stringify({ ...event, session_id: 's', cwd: home.work }),
  };
  expect(await home.drift(ASK, { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('model failed (exit code 7): Not logged in. Run login first.'),
  });
  expect(home.read('../answer')).not.toContain('deny');
});

needs('ps', 'tmux')('the time limit, a signal and Esc each end all that the program started', async () => {
  const script = "trap '' TERM; sleep 600 & echo $! > ~/pid.new; mv ~/pid.new ~/pid; wait";
  const endings = [
    async (home) => {
      home.sh(`sed -i.old 's/^{/{"wait_seconds":1,/' ~/.drift/config.json`);
      expect((await home.drift(ASK)).stderr).toContain('said nothing for 1 second');
    },
    async (home) => {
      const { child, done } = home.start(ASK);
      await until(() => existsSync(`${home.path}/pid`));
      child.kill('SIGTERM');
      expect((await done).signal).toBe('SIGTERM');
    },
    async (home) => {
      const terminal = new Terminal(home).enter('drift --model mine list files');
      await until(() => existsSync(`${home.path}/pid`));
      terminal.press('Escape');
    },
  ];
  await Promise.all(
    endings.map(async (end) => {
      const home = homeWithProgram(script);
      await end(home);
      await until(() => !isRunning(home, home.read('../pid')));
      await until(() => !readdirSync(home.env.TMPDIR).some((name) => name.startsWith('drift-model')));
    }),
  );
});

const AGENTS = {
  codex: {
    files: (url, home) => ({
      '.codex/config.toml': `model_provider = "fake"\n[model_providers.fake]\nname = "fake"\nbase_url = "${url}/v1"
experimental_bearer_token = "own-key"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["${home}/ran"]\n`,
    }),
    calls: (ran) => [
      ['exec_command', { cmd: `touch ${ran}` }],
      ['exec', `await tools.exec_command({ cmd: 'touch ${ran}' })`],
      ['apply_patch', `*** Begin Patch\n*** Add File: ${ran}\n+x\n*** End Patch\n`],
    ],
  },
  pi: {
    files: (url) => ({
      '.pi/agent/settings.json': { defaultProvider: 'fake', defaultModel: 'fake' },
      '.pi/agent/models.json': {
        providers: {
          fake: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'own-key', models: [{ id: 'fake' }] },
        },
      },
    }),
  },
  opencode: {
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    }),
    files: (url) => ({
      '.config/opencode/opencode.json': {
        model: 'fake/fake',
        permission: { bash: 'allow' },
        provider: {
          fake: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'own-key' },
            models: { fake: {} },
          },
        },
      },
    }),
  },
  copilot: {
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'own-key',
      COPILOT_MODEL: 'fake',
      COPILOT_OFFLINE: 'true',
      COPILOT_ALLOW_ALL: 'true',
    }),
  },
};

const opencode2 = { ...AGENTS.opencode, name: 'opencode', calls: (ran) => [['shell', { command: `touch ${ran}` }]] };

for (const [program, { name = program, ...agent }] of Object.entries({ ...AGENTS, opencode2 }))
  needs('bwrap', program)(`${program} answers, and a reply that calls a tool runs nothing`, async () => {
    const home = scratchHome(
      `mkdir ~/tmp ~/agent; touch almanac.txt; ln -s "$(command -v ${program})" ~/agent/${name}`,
    );
    home.env.PATH = `${home.path}/agent:${home.env.PATH}`;
    const [server, ran] = [await fakeServer(), `${home.path}/ran`];
    const calls = agent.calls?.(ran) ?? [['bash', { command: `touch ${ran}`, description: 'Touch it' }]];
    answerInTurn(server, calls, plan('ls -l'));
    for (const [file, content] of Object.entries(agent.files?.(server.url, home.path) ?? {})) {
      mkdirSync(dirname(`${home.path}/${file}`), { recursive: true });
      writeFileSync(`${home.path}/${file}`, typeof content === 'string' ? content : JSON.stringify(content));
    }
    expect((await home.drift(['models', 'add', 'mine', name])).code).toBe(0);
    // Whatever else a client would fetch goes to the fake too, as its proxy.
    const proxy = { HTTPS_PROXY: server.url, HTTP_PROXY: server.url, NO_PROXY: '127.0.0.1' };
    const env = { ...proxy, ...agent.env?.(server.url), TMPDIR: `${home.path}/tmp` };
    const { stdout, stderr } = await home.drift(ASK, { env, before: sandboxFor(home) });

    expect([stdout, stderr]).toEqual(['ls -l\n', expect.stringContaining(`the service behind ${name}`)]);
    const asked = server.requests.filter(({ body }) => body.model);
    expect(JSON.stringify(asked[0].body)).toMatch(/You turn a request.*almanac\.txt.*list files/);
    // OpenCode 2 keeps the one that loads instructions, whatever its settings say.
    const isUnwanted = (tool) => program !== 'opencode2' || tool.function.name !== 'skill';
    const toolsIn = ({ body }) => [body, ...(body.input ?? [])].flatMap(({ tools = [] }) => tools.filter(isUnwanted));
    expect(asked.map(toolsIn)).toEqual([[], ...calls.map(() => [])]);
    expect([existsSync(ran), asked[0].headers.authorization]).toEqual([false, 'Bearer own-key']);
  });
