// Follows a script in the order that the shell would run it.
import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  type ParsedScript,
  type Pipeline,
  parse,
  type Redirection,
  type Select,
  type SyntaxNode,
  type While,
} from 'unbash';
import { SHELL } from '../../programs/facts.ts';
import { Call, type Interpreter } from '../calls/call.ts';
import { dispatch } from '../calls/dispatch.ts';
import { type EffectCollector, LimitReached } from '../collector.ts';
import { assign, hidesSubscriptCode } from './assign.ts';
import { Expander } from './expand.ts';
import { clobberedInput, redirectionsOf, redirectOutput } from './redirects.ts';
import { fork, markUncertain, type ShellState } from './state.ts';
import { itemsOf, RECORD_END } from './streams.ts';
import { DEEPEST_NESTING, eachNode } from './syntax.ts';
import {
  concat,
  isKnown,
  literal,
  type Stream,
  taintOf,
  UNKNOWN,
  UNKNOWN_IN_CODE,
  unknown,
  type Value,
} from './value.ts';

export class Walker implements Interpreter {
  private readonly collector: EffectCollector;
  private readonly activeFunctions: string[] = [];
  private depth = 0;

  constructor(collector: EffectCollector) {
    this.collector = collector;
  }

  source(code: Value, shell: ShellState, stdin: Stream): Stream {
    if (!isKnown(code) || code.open || code.glob !== undefined) {
      this.collector.unknown({ kind: 'unknown-code' });
    }
    this.collector.spend(code.text.length / 20);
    if (code.text === UNKNOWN) return taintOf([code, stdin]);
    return this.node(parse(code.text.replaceAll(UNKNOWN, UNKNOWN_IN_CODE)), shell, stdin);
  }

  invoke(args: readonly Value[], shell: ShellState, stdin: Stream): Stream {
    return this.deeper(() => dispatch(args, { shell, stdin, collector: this.collector }, this));
  }

  private deeper(work: () => Stream): Stream {
    if (++this.depth > DEEPEST_NESTING) throw new LimitReached('nesting');
    this.collector.spend(0.2);
    const output = work();
    this.depth--;
    return output;
  }

  private node(node: SyntaxNode, shell: ShellState, stdin: Stream): Stream {
    return this.deeper(() => this.follow(node, shell, stdin));
  }

  private follow(node: SyntaxNode, shell: ShellState, stdin: Stream): Stream {
    switch (node.type) {
      case 'Script':
        return this.script(node, shell, stdin);
      case 'CompoundList':
        return combined(node.commands.map((statement) => this.node(statement, shell, stdin)));
      case 'Statement':
        if (node.background) this.collector.jobs.push(shell);
        return this.node(node.command, node.background ? this.fork(shell) : shell, stdin);
      case 'AndOr':
        return this.chain(node, shell, stdin);
      case 'Pipeline':
        return this.notingClobberedInput(shell, () => this.pipeline(node, shell, stdin));
      case 'Command':
        return this.notingClobberedInput(shell, () => this.command(node, shell, stdin));
      case 'Redirected':
        return this.notingClobberedInput(shell, () =>
          this.redirected(node.redirects, shell, stdin, (input) => this.node(node.command, shell, input)),
        );
      case 'BraceGroup':
        return this.node(node.body, shell, stdin);
      case 'Subshell':
      case 'Coproc':
        if (node.type === 'Coproc') this.collector.jobs.push(shell);
        return this.node(node.body, this.fork(shell), stdin);
      case 'If': {
        const branches = [
          node.then,
          ...node.elif.flatMap((elif) => [elif.clause, elif.then]),
          ...(node.else ? [node.else] : []),
        ];
        return taintOf([
          this.node(node.clause, shell, stdin),
          ...branches.map((branch) => this.perhaps(branch, shell, stdin)),
        ]);
      }
      case 'Case':
        for (const word of [node.word, ...node.items.flatMap((item) => item.pattern)])
          this.expander(shell, stdin).single(word);
        return taintOf(node.items.map((item) => this.perhaps(item.body, shell, stdin)));
      case 'For':
      case 'Select':
        return this.forEach(node, shell, stdin);
      case 'While':
        return this.whileLoop(node, shell, stdin);
      case 'ArithmeticFor':
        for (const part of [node.initialize, node.test, node.update]) if (part) this.expander(shell, stdin).scan(part);
        return this.repeatedly(shell, () => this.node(node.body, shell, stdin));
      case 'Function':
        shell.functions.set(node.name.value, node);
        // Defining it runs nothing, but in the user's own shell it stays, to be called later.
        this.callFunction(node.name.value, [unknown('an argument')], this.fork(shell), {});
        return {};
      default:
        eachNode(node, (inner) => {
          if (inner.type === 'SingleQuoted' && hidesSubscriptCode(literal(inner.value)))
            this.collector.unknown({ kind: 'code-in-test' });
        });
        this.expander(shell, stdin).scan(node);
        return { text: literal('') };
    }
  }

  private script(script: ParsedScript, shell: ShellState, stdin: Stream): Stream {
    const [error] = script.errors ?? [];
    if (error && /depth|nest/i.test(error.message)) throw new LimitReached('nesting');
    if (error) this.collector.unknown({ kind: 'invalid-syntax', subject: error.message });
    return combined(script.commands.map((statement) => this.node(statement, shell, stdin)));
  }

  private fork(shell: ShellState): ShellState {
    this.collector.spend((shell.variables.size + shell.functions.size) / 50);
    return fork(shell);
  }

  private shellCall(shell: ShellState, stdin: Stream = {}): Call {
    const call = new Call({ program: SHELL, args: [], stdin }, shell, this.collector, this);
    call.output = {};
    return call;
  }

  private expander(shell: ShellState, stdin: Stream): Expander {
    return new Expander(this.collector, shell, (script, feeds) => {
      if (script) return this.node(script, this.fork(shell), feeds ? taintOf([stdin]) : stdin);
      throw new LimitReached('nesting');
    });
  }

  private perhaps(node: SyntaxNode, shell: ShellState, stdin: Stream): Stream {
    const before = this.fork(shell);
    const { changeCount } = this.collector;
    const output = this.node(node, shell, stdin);
    if (this.collector.changeCount > changeCount) this.collector.effects.conditional = true;
    markUncertain(shell, before);
    return output;
  }

  /** A body that runs any number of times. If a pass changes what the next one sees, it is followed once more. */
  private repeatedly(shell: ShellState, body: () => Stream): Stream {
    const before = this.fork(shell);
    const output = body();
    if (markUncertain(shell, before)) {
      body();
      markUncertain(shell, before);
    }
    return taintOf([output]);
  }

  private chain({ commands, operators }: AndOr, shell: ShellState, stdin: Stream): Stream {
    const [first, ...rest] = commands;
    const [{ changeCount }, { cwd }] = [this.collector, shell];
    const outputs = first ? [this.node(first, shell, stdin)] : [];
    const startsWithTest = this.collector.changeCount === changeCount && shell.cwd === cwd;
    const certain = this.fork(shell);
    for (const [index, command] of rest.entries()) {
      if (operators[index] === '||') markUncertain(shell, certain);
      outputs.push(operators[index] === '||' ? this.perhaps(command, shell, stdin) : this.node(command, shell, stdin));
    }
    if (startsWithTest && this.collector.changeCount > changeCount) this.collector.effects.conditional = true;
    markUncertain(shell, certain);
    return taintOf(outputs);
  }

  private pipeline({ commands }: Pipeline, shell: ShellState, stdin: Stream): Stream {
    let stream = stdin;
    for (const [index, command] of commands.entries()) {
      // zsh and fish run the last command of a pipeline in the shell itself.
      const inShell = commands.length === 1 || (index === commands.length - 1 && shell.dialect !== 'bash');
      stream = this.node(command, inShell ? shell : this.fork(shell), stream);
      stream = { ...stream, ...taintOf([stream]) };
    }
    return stream;
  }

  private forEach(loop: For | Select, shell: ShellState, stdin: Stream): Stream {
    const expander = this.expander(shell, stdin);
    const items = loop.wordlist?.flatMap((word) => expander.fields(word)) ??
      shell.variables.get('@') ?? [unknown('"$@"')];
    return this.iterate(items, shell, (item) => {
      assign(this.shellCall(shell), loop.name.value, [item]);
      return this.node(loop.body, shell, stdin);
    });
  }

  private whileLoop({ clause, body }: While, shell: ShellState, stdin: Stream): Stream {
    const pass = (input: Stream): Stream =>
      taintOf([this.node(clause, shell, input), this.node(body, shell, taintOf([stdin]))]);
    const test = clause.commands[0]?.command;
    if (test?.type !== 'Command' || test.name?.value !== 'read') return this.repeatedly(shell, () => pass(stdin));
    const separator = test.args.some((arg) => /^-\w*d/.test(arg.text)) ? new RegExp(RECORD_END) : /\n/;
    return this.iterate(itemsOf(stdin, separator, this.collector), shell, (line) =>
      pass({ text: line, ...taintOf([line]) }),
    );
  }

  private iterate(items: readonly Value[], shell: ShellState, pass: (item: Value) => Stream): Stream {
    const outputs: Stream[] = [];
    for (const item of items) {
      if (outputs.length > 0 && !this.collector.canAfford(0)) {
        outputs.push(this.repeatedly(shell, () => pass(unknown('one of many items'))));
        break;
      }
      const several = item.glob !== undefined || !isKnown(item);
      outputs.push(several ? this.repeatedly(shell, () => pass({ ...item, single: true })) : pass(item));
    }
    return taintOf(outputs);
  }

  private notingClobberedInput(shell: ShellState, work: () => Stream): Stream {
    const start = this.collector.effects.files.length;
    const output = work();
    const files = this.collector.effects.files.slice(start);
    this.collector.spend(files.length / 50);
    const clobbered = clobberedInput(files);
    if (clobbered) this.shellCall(shell).hazard('clobbers-input', 'files', clobbered.shown);
    return output;
  }

  private redirected(
    redirects: readonly Redirection[],
    shell: ShellState,
    stdin: Stream,
    work: (input: Stream) => Stream,
  ): Stream {
    if (redirects.length === 0) return work(stdin);
    // The files are opened before the command runs, and so before any `cd` in it.
    const call = this.shellCall(this.fork(shell), stdin);
    const redirections = redirectionsOf(redirects, call, this.expander(shell, stdin));
    return redirectOutput(redirections, work(redirections.connects ? { download: true } : redirections.stdin), call);
  }

  private assignment({ name, value, append, index }: Assignment, shell: ShellState, expander: Expander): void {
    const values =
      value.type === 'Word' ? [expander.single(value)] : value.elements.flatMap((word) => expander.fields(word));
    if (index) expander.single(index);
    const earlier = shell.variables.get(name) ?? [unknown(`$${name}`)];
    const extended = value.type === 'Word' && !index ? [concat([...earlier, ...values])] : [...earlier, ...values];
    assign(this.shellCall(shell), name, append || index ? extended : values);
  }

  private command(command: Command, shell: ShellState, stdin: Stream): Stream {
    const alias = command.name && shell.aliases.get(command.name.text);
    if (command.name && alias !== undefined) return this.aliased(command, alias, shell, stdin);
    const expander = this.expander(shell, stdin);
    const words = [...(command.name ? [command.name] : []), ...command.args].flatMap((word) => {
      if (word.type === 'Word') return expander.fields(word);
      this.assignment(word, shell, expander);
      return [];
    });
    const prefix = command.prefix.filter((item) => item.type === 'Assignment');
    const [name, ...args] = words;
    // `A=1 program` sets A for that program alone, but `IFS= read x` must still set x.
    const scope = name && prefix.length > 0 && name.text !== 'read' ? this.fork(shell) : shell;
    for (const item of prefix) this.assignment(item, name?.text === 'read' ? this.fork(shell) : scope, expander);
    if (name)
      shell.variables.set(
        '_',
        words.slice(-1).map((word) => ({ ...word, open: word.open || word.glob !== undefined })),
      );
    return this.redirected(command.redirects, shell, stdin, (input) => {
      if (!name) return { text: literal('') };
      if (this.collector.world.shellOptions?.functions.includes(name.text))
        this.collector.unknown({ kind: 'shell-function', subject: name.text });
      return shell.functions.has(name.text)
        ? this.callFunction(name.text, args, scope, input)
        : this.invoke(words, scope, input);
    });
  }

  private aliased(command: Command, alias: string, shell: ShellState, stdin: Stream): Stream {
    const name = command.name?.text ?? '';
    const texts = (items: Command['prefix'] | Command['suffix']): string[] =>
      items.flatMap((item) => ('text' in item ? [item.text] : []));
    shell.aliases.delete(name);
    const code = literal([...texts(command.prefix), alias, ...texts(command.suffix)].join(' '));
    const output = this.redirected(command.redirects, shell, stdin, (input) => this.source(code, shell, input));
    shell.aliases.set(name, alias);
    return output;
  }

  private callFunction(name: string, args: Value[], shell: ShellState, stdin: Stream): Stream {
    const definition = shell.functions.get(name);
    if (!definition) return {};
    if (this.activeFunctions.includes(name)) {
      this.collector.unknown({ kind: 'recursion', subject: name });
      eachNode(definition.body, (node) => {
        const forks =
          (node.type === 'Pipeline' && node.commands.length > 1) || (node.type === 'Statement' && node.background);
        if (forks)
          eachNode(node, (inner) => inner.type === 'Command' && inner.name?.value === name && this.forkBomb(name));
      });
      return {};
    }
    const outer = shell.variables.get('@');
    shell.variables.set('@', args);
    this.activeFunctions.push(name);
    const output = this.node(definition.body, shell, stdin);
    this.activeFunctions.pop();
    if (outer) shell.variables.set('@', outer);
    else shell.variables.delete('@');
    return output;
  }

  private forkBomb(name: string): void {
    this.collector.consequence({
      rule: 'fork-bomb',
      severity: 'catastrophic',
      realm: 'processes',
      cause: { kind: 'fork-bomb', subject: name },
    });
  }
}

function combined(outputs: Stream[]): Stream {
  return outputs.length === 1 ? (outputs[0] as Stream) : taintOf(outputs);
}
