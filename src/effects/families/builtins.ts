// The shell's own commands.
import { resolve } from 'node:path';
import { assign, hidesSubscriptCode } from '../assign.ts';
import type { Call, Family } from '../call.ts';
import { RECORD_END } from '../streams.ts';
import { after, concat, isExact, joinValues, literal, unknown, type Value } from '../value.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\\': '\\', '0': RECORD_END };

/** Text with backslash escapes. Numeric ones can spell anything, so they make it unknown. */
function unescaped(value: Value): Value {
  if (/\\(?![nt\\]|0(?!\d))/.test(value.text)) return { ...value, open: true };
  return value.text.includes('\\')
    ? { ...value, text: value.text.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? '') }
    : value;
}

function changeFolder(call: Call): void {
  const { shell, ledger } = call;
  const [target = call.program === 'cd' ? call.inHome('') : unknown('a folder')] = call.options().operands;
  call.settle();
  const logical = isExact(target) && shell.cwd !== undefined ? literal(resolve(shell.cwd, target.text)) : target;
  const path = target.text === '-' || call.program === 'popd' ? undefined : call.pathOf(logical);
  // The preview follows what would really happen: when `cd` fails, the next command may run where the shell is.
  if (ledger.world.replay && path && !shell.elsewhere && !ledger.isFolder(path)) shell.cwdDoubtful = true;
  else shell.cwdDoubtful = target.open || (shell.cwdDoubtful && !target.text.startsWith('/'));
  shell.cwd = path;
  call.output.text = literal('');
}

function printf(call: Call): void {
  const options = call.leadingOptions('v');
  const [format = literal(''), ...values] = options.operands;
  call.settle(values);
  const name = options.value('v');
  if (name) return void setVariables(call, [name], unknown(name.shown, call.output));
  const pieces = format.text.split('%s');
  if (!isExact(format) || pieces.some((piece) => piece.includes('%')) || values.length > 100) return;
  const printed: Value[] = [];
  do {
    printed.push(
      ...pieces.flatMap((piece, index) => [...(index > 0 ? values.splice(0, 1) : []), unescaped(literal(piece))]),
    );
  } while (values.length > 0 && pieces.length > 1);
  call.output.text = concat(printed);
}

function setVariables(call: Call, variables: Value[], value: Value): void {
  for (const name of variables) {
    if (!/^\w+$/.test(name.text)) call.opaque(`sets ${name.shown}, which may hold a command`);
    assign(call, name.text, [value]);
  }
}

function declare(call: Call): void {
  const options = call.options();
  if (options.has('n i')) call.opaque('makes a variable that stands for something else');
  for (const operand of options.operands) {
    const [, name] = /^(\w+)=/.exec(operand.text) ?? [];
    if (name) assign(call, name, [after(operand, name.length + 1)]);
    else if (!/^\w+$/.test(operand.text)) call.opaque(`sets ${operand.shown}, which may hold a command`);
  }
  if (call.args.length === 0 || options.has('p')) call.carry({ secret: true });
}

const silent = (call: Call): void => {
  call.settle();
  call.output.text = literal('');
};

export const BUILTINS: Family = {
  'cd pushd popd': changeFolder,
  ': true false exit return break continue sleep dirs umask ulimit': silent,
  wait: (call) => {
    silent(call);
    const { ledger, shell, args } = call;
    let left = args.length || ledger.jobs.length;
    ledger.spend(ledger.jobs.length / 50);
    ledger.jobs = ledger.jobs.filter((owner) => owner !== shell || left-- <= 0);
  },
  'test [ let': (call) => {
    silent(call);
    if (call.args.some(hidesSubscriptCode)) call.opaque('is given a command that bash may run');
    if (call.program === 'let') for (const word of call.words) call.shell.variables.delete(word.replace(/\W.*/s, ''));
  },
  echo: (call) => {
    call.settle();
    const start = call.words.findIndex((word) => !/^-[neE]+$/.test(word));
    const text = joinValues(start < 0 ? [] : call.args.slice(start), ' ');
    call.output.text = call.shell.dialect === 'zsh' || /^-\w*e/.test(call.words[0] ?? '') ? unescaped(text) : text;
    if (call.args.some((arg) => arg.glob !== undefined)) call.output.paths = call.args;
  },
  printf,
  pwd: (call) => {
    if (call.shell.cwd && !call.shell.cwdDoubtful) call.output.text = literal(call.shell.cwd);
  },
  'read mapfile readarray getopts': (call) => {
    const options = call.options('a d i n N p t u O s? C c');
    if (options.has('C')) call.opaque();
    const variables = [...options.operands, ...options.values('a').filter((name) => name !== undefined)];
    const line =
      call.program === 'read' && variables.length === 1 && !options.has('a n N u') ? call.stdin.text : undefined;
    const exact = line && isExact(line) ? literal(line.text.replace(/\n.*/s, '')) : line;
    setVariables(call, variables, exact ?? unknown('its input', call.stdin));
  },
  'export declare typeset local readonly': declare,
  unset: (call) => setVariables(call, call.options().operands, literal('')),
  shift: (call) => call.shell.variables.set('@', [unknown('an argument')]),
  set: (call) => {
    if (call.args.length === 0) call.carry({ secret: true });
    const { operands } = call.leadingOptions('o');
    if (operands.some(({ text }) => !text.startsWith('+'))) call.shell.variables.set('@', operands);
  },
  'shopt setopt unsetopt': (call) => {
    if (call.args.length > 0) call.shell.unusualExpansion = true;
  },
  alias: (call) => {
    for (const arg of call.args) {
      const [, name] = /^([^=]+)=/.exec(arg.text) ?? [];
      if (!name) continue;
      call.shell.aliases.set(name, after(arg, name.length + 1).text);
      call.changes('shell', `changes what ${name} means in this shell`);
    }
  },
  'unalias disown bg fg bind bindkey complete compgen enable rehash deactivate': (call) =>
    call.changes('shell', 'changes the state of the shell'),
  hash: (call) => call.options().has('p') && call.opaque('changes which program a name runs'),
  jobs: (call) => call.options().has('x') && call.opaque(),
  history: (call) => {
    const options = call.options('d');
    if (options.has('c') || call.mentions('clear')) call.destroys('shell', "erases the shell's history");
    else if (options.has('d w a r n s') || call.mentions('delete'))
      call.changes('shell', "changes the shell's history");
    call.carry({ secret: true });
  },
  eval: (call) => {
    call.settle();
    call.script(joinValues(call.args, ' '), { shell: call.shell });
  },
  'source .': (call) => {
    if (call.args[0]) call.runsFile(call.args[0]);
    if (/^\/dev\/(stdin|fd\/0)$/.test(call.words[0] ?? '')) call.script(call.input ?? unknown('its input', call.stdin));
    call.opaque('runs a script that Drift cannot see into');
  },
  trap: (call) => {
    const [code, signal] = call.leadingOptions().operands;
    if (code && signal && code.text !== '-') call.script(code);
  },
  'command builtin': (call) => {
    const options = call.leadingOptions();
    if (options.has('v V')) call.settle();
    else call.run(options.operands, { shell: call.shell });
  },
  // fish's connectives.
  'and or not': (call) => call.run(call.args),
  exec: (call) => call.run(call.leadingOptions('a').operands),
};
