// One run of one program, and the ways in which its entry's actions are recorded.

import type { Cause, Hazard } from '../cause.ts';
import type { EffectCollector, FileOptions } from '../collector.ts';
import type { Consequence, FileAction, FileEffect, Realm } from '../effects.ts';
import { followable, fork, type ShellState } from '../shell/state.ts';
import { streamText } from '../shell/streams.ts';
import { concat, literal, type Stream, type Taint, taintOf, unknown, type Value } from '../shell/value.ts';

/** How a wrapper hands its inner command back to the walker. */
export interface Interpreter {
  invoke(args: readonly Value[], shell: ShellState, stdin: Stream): Stream;
  source(text: Value, shell: ShellState, stdin: Stream): Stream;
}

export interface Inner {
  shell?: ShellState;
  stdin?: Stream;
}

type Paths = Value | undefined | readonly (Value | undefined)[];

export class Call {
  readonly program: string;
  readonly args: readonly Value[];
  readonly words: readonly string[];
  readonly stdin: Stream;
  readonly shell: ShellState;
  readonly collector: EffectCollector;
  /** What the program prints. Unless its entry says more, that is whatever its input carried. */
  output: Stream;
  /** Arguments that may be unknown without making the program's behaviour unknown. */
  settled = new Set<Value>();
  private readonly interpreter: Interpreter;
  private hasRun = false;

  constructor(
    command: { program: string; args: readonly Value[]; stdin: Stream },
    shell: ShellState,
    collector: EffectCollector,
    interpreter: Interpreter,
  ) {
    this.program = command.program;
    this.args = command.args;
    this.words = command.args.map((arg) => arg.text);
    this.stdin = command.stdin;
    this.shell = shell;
    this.collector = collector;
    this.interpreter = interpreter;
    this.output = taintOf([command.stdin, ...command.args]);
  }

  /** The text on standard input, where it is known. */
  get input(): Value | undefined {
    return streamText(this.stdin, this.collector);
  }

  /** No flag can make this program do more than its entry says. */
  settle(values: readonly Value[] = this.args): void {
    for (const value of values) this.settled.add(value);
  }

  pathOf(value: Value | undefined): string | undefined {
    return value && this.collector.pathOf(value, this.shell);
  }

  isFolder(value: Value): boolean {
    const path = this.pathOf(value);
    return /(^|\/)\.{0,2}$/.test(value.text) || (path !== undefined && this.collector.isFolder(path));
  }

  /** An undefined path is one that could not be made out. */
  files(action: FileAction, paths: Paths, options?: FileOptions): FileEffect[] {
    const values: readonly (Value | undefined)[] = Array.isArray(paths) ? paths : [paths];
    return values.flatMap((given) => {
      const value = given ?? unknown(`an argument of ${this.program}`);
      const effect = this.collector.file(action, value, this, options);
      if (!effect) return [];
      if (action === 'read')
        this.carry({
          secret: this.collector.isSecret(effect, value),
          download: this.collector.downloads.has(effect.path ?? ''),
        });
      if ((action === 'write' || action === 'edit') && effect.path) {
        if (this.output.download) this.collector.downloads.add(effect.path);
        if (this.output.secret) this.collector.holdsSecrets.add(effect.path);
      }
      return [effect];
    });
  }

  /** Changes that fall somewhere in a folder. */
  writesInside(folder: Value | undefined = literal('.'), options?: FileOptions): void {
    this.files('edit', folder, { tree: true, partial: true, throughLinks: true, ...options });
  }

  /** A path below the home folder. */
  inHome(path: string): Value {
    return { ...concat([literal(this.collector.world.home), literal(`/${path}`)]), shown: `~/${path}` };
  }

  carry(taint: Taint): void {
    Object.assign(this.output, taintOf([this.output, taint]));
  }

  note(severity: Consequence['severity'], realm: Realm, cause: Cause, rule: string = this.program): void {
    const place = this.shell.elsewhere && realm === 'files' ? 'network' : realm;
    this.collector.consequence({ rule, severity, realm: place, cause });
  }

  /** `does` follows the program's name: "restarts a service". */
  saying(does: string): Cause {
    return { kind: 'program', program: this.program, does };
  }

  changes(realm: Realm, does: string): void {
    this.note('changes', realm, this.saying(does));
  }

  destroys(realm: Realm, does: string): void {
    this.note('destroys', realm, this.saying(does));
  }

  hazard(kind: Exclude<Hazard['kind'], 'empty-variable'>, realm: Realm, subject: string = ''): void {
    this.note('destroys', realm, { kind, program: this.program, subject }, kind);
  }

  opaque(does: string = 'runs code that Drift cannot see into', runsProjectCode?: boolean): void {
    this.recordOpaque(runsProjectCode);
    this.collector.unknown(this.saying(does));
  }

  recordOpaque(runsProjectCode?: boolean): void {
    const { program, shell, collector } = this;
    const assigned = [...shell.variables].flatMap(([name, values]) => (name === '_' ? [] : values));
    collector.spend(assigned.length / 100);
    collector.effects.opaque.push(
      shell.elsewhere
        ? { program, folder: undefined, words: [] }
        : { program, folder: shell.cwd, words: [...this.args, ...assigned], runsProjectCode },
    );
  }

  /** The repository or the folder can make it run code. `how` follows the program's name. */
  runsProjectCode(how: string): void {
    this.opaque(how, true);
  }

  /** Where it may run, the likeliest first. After a `cd` that can fail, that is also where the shell was before. */
  possibleFolders(): string[] | undefined {
    const { cwd, cwdUncertain } = this.shell;
    if (cwd === undefined) return undefined;
    return cwdUncertain || !this.collector.isFolder(cwd) ? [...new Set([cwd, ...this.collector.folders])] : [cwd];
  }

  asksIf(condition: boolean): void {
    this.collector.effects.asks ||= condition;
  }

  usesNetwork(): void {
    this.collector.effects.network = true;
    this.collector.connections++;
  }

  /** Prints data from another machine. */
  fetches(): void {
    this.usesNetwork();
    this.carry({ download: true });
  }

  /** Sends these files, its input and `data` to another machine. */
  sends(paths: readonly Value[], data: readonly Taint[] = []): void {
    this.usesNetwork();
    this.output.secret = taintOf([this.stdin, ...data]).secret;
    this.files('read', paths, { tree: true });
    if (this.output.secret) this.hazard('secret-sent', 'network');
  }

  /** Runs code from a file, from an argument or from its input. */
  runsCode(code: Taint): void {
    if (code.download) this.hazard('download-run', 'network');
  }

  runsFile(script: Value): void {
    const path = this.pathOf(script);
    this.files('read', script);
    this.runsCode({ download: script.download || this.collector.downloads.has(path ?? '') });
    if (path && !this.shell.elsewhere) this.collector.effects.scripts.push(path);
  }

  /** A copy of the shell's state for a child process, in another folder if one is given. */
  child(folder?: Value): ShellState {
    return fork(
      this.shell,
      folder && {
        cwd: followable(this.pathOf(folder)),
        logical: undefined,
        cwdUncertain: folder.open || this.shell.cwdUncertain,
      },
    );
  }

  /** The shell of another machine or a container. */
  remote(place: string, cwd?: string): ShellState {
    return { dialect: 'bash', cwd, variables: new Map(), functions: new Map(), aliases: new Map(), elsewhere: place };
  }

  /** The same call, as if made from another shell. */
  in(shell: ShellState): Call {
    const moved = new Call(this, shell, this.collector, this.interpreter);
    moved.output = this.output;
    moved.settled = this.settled;
    return moved;
  }

  /** A copy for another reading of the call, which leaves this one's output as it is. */
  aside(args: readonly Value[] = this.args): Call {
    const copy = new Call(
      { program: this.program, stdin: this.stdin, args },
      this.shell,
      this.collector,
      this.interpreter,
    );
    copy.output = { ...this.output };
    copy.settled = this.settled;
    return copy;
  }

  /** The same call, as if made from another folder. */
  within(folder: Value | undefined): Call {
    if (!folder) return this;
    this.collector.spend(this.args.length / 10);
    return this.in(this.child(folder));
  }

  /** Runs another program. Functions and aliases do not apply to it. */
  run(args: readonly Value[], { shell = this.child(), stdin = this.stdin }: Inner = {}): void {
    this.settle(args);
    if (args.length > 0) this.adopt(this.interpreter.invoke(args, shell, stdin));
  }

  /** The call is another name for this one, as an alias is. The user's rules still see both. */
  runInstead(args: readonly Value[]): void {
    const { collector } = this;
    if (!collector.supposition) collector.effects.supposedPrograms.push(...collector.effects.programs.splice(-1));
    collector.launchers--;
    this.run(args);
    collector.launchers++;
  }

  /** Runs text as shell code. */
  script(
    text: Value,
    { shell = fork(this.shell, { dialect: 'bash', aliases: new Map() }), stdin = this.stdin }: Inner = {},
  ): void {
    this.runsCode(text);
    this.adopt(this.interpreter.source(text, shell, stdin));
  }

  private adopt(output: Stream): void {
    const alreadyPrinted = this.hasRun;
    this.hasRun = true;
    this.output = { ...(alreadyPrinted ? {} : output), ...taintOf([output, this.output]) };
  }
}
