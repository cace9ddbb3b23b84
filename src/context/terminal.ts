// What has just happened in the user's terminal. The shell tells the commands, and tmux the output. Nothing is run again.
import { clipped } from '../core/words.ts';
import { probe } from '../runner/probe.ts';
import { redact } from '../secrets/redact.ts';

export interface PastCommand {
  command: string;
  exitCode: number | undefined;
}

const [MOST_COMMANDS, LONGEST_COMMAND, OUTPUT_BYTES, SCREEN_LINES] = [4, 200, 1500, 2000];

/** Each entry is `[NUMBER][=CODE] <unit separator>COMMAND`. bash has `??` for the mark of one from an earlier shell. */
function commandsIn(listing: string): PastCommand[] {
  const [, ...parts] = listing.split(/^ *\d*\*?(?:=(\d+))? +((?!\s)\p{Cc}|\?\?)/mu);
  const commands: PastCommand[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [code, mark, command = ''] = parts.slice(at, at + 3);
    if (mark !== '??' && command.trim())
      commands.push({ command: command.trim(), exitCode: code ? Number(code) : undefined });
  }
  return commands;
}

/** The lines between the command and the next prompt. */
function outputIn(lines: string[], command: string): string[] {
  const first = command.split('\n', 1).join('').trim();
  const start = lines.findLastIndex((line) => {
    const [before = '', after] = line.split(first, 2);
    // A prompt on the right stands apart.
    return after !== undefined && /^(\s*$| {3})/.test(after) && !/\w:? $|\w$/.test(before);
  });
  if (start < 0) return [];
  const [above, prompt = ''] = [lines[start - 1], lines[start]?.split(first, 1)[0]];
  const rest = lines.slice(start + command.split('\n').length);
  const isPrompt = (line: string, index: number): boolean =>
    prompt.trim() !== '' && line.startsWith(prompt) && (prompt.trim() !== '>' || rest[index - 1] === above);
  const end = rest.findIndex(isPrompt);
  const output = end < 0 ? rest : rest.slice(0, end);
  return output.at(-1) === above ? output.slice(0, -1) : output;
}

export class TerminalMemory {
  /** Oldest first. */
  readonly commands: PastCommand[];
  private screen: Promise<string[]> | undefined;

  constructor(listing: string, lastCode: number | undefined) {
    this.commands = commandsIn(listing);
    // bash's history has the line that is running.
    const running = this.commands.at(-1);
    if (running?.exitCode === undefined && /\bdrift\s|^__drift_line/.test(running?.command ?? '')) this.commands.pop();
    const last = this.commands.at(-1);
    if (last) last.exitCode ??= lastCode;
  }

  /** Call it before Drift draws anything. `ownLines` at the end are the line being edited; without it, Drift was typed as a command. */
  look(ownLines?: number): Promise<string[]> {
    const { TMUX_PANE: pane } = process.env;
    this.screen ??= (async () => {
      const words = ['capture-pane', '-p', '-J', '-S', `-${SCREEN_LINES}`, '-t', pane ?? ''];
      const lines = ((pane && (await probe('tmux', words, { timeoutMs: 1000 }))) || '').trimEnd().split('\n');
      const end =
        ownLines === undefined ? lines.findLastIndex((line) => /\bdrift\s/.test(line)) : lines.length - ownLines;
      return lines.slice(0, end).map((line) => line.trimEnd());
    })();
    return this.screen;
  }

  /** Empty outside tmux. */
  async outputOf(command: string): Promise<string> {
    const lines = outputIn(await this.look(), command);
    return lines.length > 0
      ? new (await import('./digest.ts')).Digest(OUTPUT_BYTES).add(lines.join('\n')).finish()
      : '';
  }

  /** As a model is shown it. */
  async transcript(withOutput: boolean): Promise<string> {
    const shown = this.commands.slice(-MOST_COMMANDS);
    const output = withOutput && shown.length > 0 ? await this.outputOf(shown.at(-1)?.command ?? '') : '';
    const entry = ({ command, exitCode }: PastCommand, index: number): string[] => [
      // A secret that is cut in two could no longer be masked.
      `$ ${command.length > LONGEST_COMMAND ? clipped(redact(command), LONGEST_COMMAND) : command}`,
      ...(index === shown.length - 1 && output ? [output] : []),
      ...(exitCode ? [`(exit code ${exitCode})`] : []),
    ];
    return shown.flatMap(entry).join('\n');
  }
}
