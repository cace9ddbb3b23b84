// Programs whose job is to run another.
import { assign } from '../assign.ts';
import type { Call, Family, Rule } from '../call.ts';
import { itemsOf, RECORD_END } from '../streams.ts';
import { after, isExact, joinValues, literal, substitute, taintOf, unknown, type Value } from '../value.ts';

/** Runs what follows its flags and `own` operands of its own. */
function prefix(valued: string = '', own: number = 0): Rule {
  return (call) => call.run(call.leadingOptions(valued).operands.slice(own));
}

/** Runs a command after any `NAME=value` words. */
function runWithVariables(call: Call, words: Value[], folder?: Value): void {
  const inner = call.within(folder ?? literal('.'));
  const start = words.findIndex(({ text }) => !/^(\w+=|-$)/.test(text));
  for (const word of start < 0 ? words : words.slice(0, start)) {
    const [name = ''] = word.text.split('=', 1);
    assign(inner, name, [after(word, name.length + 1)]);
  }
  if (start >= 0) call.run(words.slice(start), { shell: inner.shell });
}

function sudo(call: Call): void {
  const options = call.leadingOptions('u g h p C D R T U r t user group host prompt chdir chroot role type');
  if (options.hasExactly('l list') && options.operands.length === 0) return;
  call.changes('system', "runs it with another user's rights");
  if (options.has('e edit') || call.program === 'sudoedit') return void call.files('edit', options.operands);
  if (options.operands.length > 0) runWithVariables(call, options.operands, options.value('D chdir'));
  else if (options.has('s i shell login')) call.script(call.input ?? unknown('its input', call.stdin));
}

function xargs(call: Call): void {
  const options = call.leadingOptions('I J L n P s E d a R S i? l? e? max-args max-procs max-chars delimiter arg-file');
  const token = options.value('I J i replace')?.text || '{}';
  const replaces = options.has('I J i replace') && options.operands.some(({ text }) => text.includes(token));
  const delimiter = options.value('d delimiter')?.text;
  const separator = options.has('0 null') ? new RegExp(RECORD_END) : replaces || delimiter ? /\n/ : /\s+/;
  const unreadable = options.has('a arg-file') || (delimiter !== undefined && !/^(\\n|\n)$/.test(delimiter));
  // xargs has quoting rules of its own.
  const items = (unreadable ? [unknown('its input')] : itemsOf(call.stdin, separator, call.ledger)).map((item) =>
    isExact(item) && !options.has('0 null d delimiter') && /["'\\]/.test(item.text) ? { ...item, open: true } : item,
  );
  const template = options.operands.length > 0 ? options.operands : [literal('echo')];
  const batch = options.has('L l') ? 1 : Number(options.value('n max-args')?.text) || items.length || 1;
  call.settle(template);
  call.asksIf(options.has('p interactive'));
  for (let start = 0; start < Math.max(items.length, 1); start += replaces ? 1 : batch) {
    const item = items[start];
    if (replaces && item)
      call.run(
        template.map((arg) => substitute(arg, token, item)),
        { stdin: {} },
      );
    else if (!replaces) call.run([...template, ...items.slice(start, start + batch)], { stdin: {} });
  }
  call.output = taintOf([call.output]);
}

function parallel(call: Call): void {
  const { operands } = call.leadingOptions('j P N n L S a d I jobs sshlogin joblog results colsep timeout delay');
  const split = operands.findIndex(({ text }) => text.startsWith(':::'));
  const template = split < 0 ? operands : operands.slice(0, split);
  const items =
    split < 0
      ? itemsOf(call.stdin, /\n/, call.ledger)
      : operands.slice(split).filter(({ text }) => !text.startsWith(':::'));
  call.opaque('builds its commands as it runs');
  for (const item of items) {
    const filled = template.some(({ text }) => text.includes('{}'))
      ? template.map((arg) => substitute(arg, '{}', item))
      : [...template, item];
    if (filled[0]?.text.includes(' ')) call.script(joinValues(filled, ' '));
    else call.run(filled);
  }
}

/** Runs the text of a flag such as -c through a shell, or else its operands after `own` of its own. */
function commandFlag(valued: string, own: number, what: string): Rule {
  return (call) => {
    const code = call.options(`c command ${valued}`).value('c command');
    const { operands } = call.leadingOptions(`c command ${valued}`);
    const inner = operands.slice(own).filter(({ text }, index) => index > 0 || text !== '--');
    call.changes('system', what);
    if (inner.length > 0 && !inner[0]?.text.startsWith('-') && call.program !== 'su') call.run(inner);
    else call.script(code ?? call.input ?? unknown('its input', call.stdin));
  };
}

export const WRAPPERS: Family = {
  'sudo doas pkexec sudoedit run0': sudo,
  'su sg': commandFlag('s shell g G', 1, "runs it with another user's rights"),
  runuser: commandFlag('u user s shell g G', 0, "runs it with another user's rights"),
  flock: commandFlag('w E timeout', 1, 'takes a lock file'),
  script: commandFlag('t T O I B', 1, 'records the terminal to a file'),
  chroot: commandFlag('userspec groups', 1, 'runs it under another root'),
  'unshare nsenter firejail systemd-run setpriv': (call) => {
    call.changes('system', 'runs it in another environment');
    prefix('t target S G p? u? unit')(call);
  },
  env: (call) => {
    const options = call.leadingOptions('u unset C chdir S split-string P');
    const line = options.value('S split-string');
    if (options.has('P')) call.opaque();
    if (line) call.script(joinValues([line, ...options.operands], ' '));
    else runWithVariables(call, options.operands, options.value('C chdir'));
    if (options.operands.length === 0) call.carry({ secret: true });
  },
  'nice ionice': (call) => {
    if (call.leadingOptions('n c').has('p P u')) call.changes('processes', 'changes the priority of processes');
    else prefix('n c adjustment class classdata')(call);
  },
  setsid: (call) => {
    // No `wait` of this shell's reaches it.
    if (!call.leadingOptions().has('w wait')) call.ledger.jobs.push(call.child());
    prefix()(call);
  },
  'busybox toybox caffeinate unbuffer chronic noglob nocorrect': prefix('t w'),
  stdbuf: prefix('i o e'),
  timeout: prefix('s k signal kill-after', 1),
  'taskset chrt': (call) =>
    call.leadingOptions().has('p pid') ? call.changes('processes', 'reschedules a process') : prefix('', 1)(call),
  nohup: (call) => {
    call.files('edit', literal('nohup.out'));
    prefix()(call);
  },
  'time strace ltrace': (call) => {
    const options = call.leadingOptions('o output f? format e p s');
    call.files('write', options.values('o output'));
    if (options.has('p') && call.program !== 'time') call.changes('processes', 'attaches to a process');
    prefix(call.program === 'time' ? 'o output f format' : 'o output e p s')(call);
  },
  watch: (call) => {
    const options = call.leadingOptions('n interval d?');
    if (options.has('x exec')) call.run(options.operands);
    else call.script(joinValues(options.operands, ' '));
  },
  xargs,
  parallel,
  'at batch': (call) => {
    if (call.options().has('l c')) return;
    call.changes('system', 'schedules a command');
    if (call.input) call.script(call.input);
  },
  'tmux screen': (call) => {
    if (call.words.every((word) => /^(ls|-ls|-list|list-\w+|-a|-V)$/.test(word)) && call.args.length > 0) return;
    call.changes('processes', 'controls terminal sessions');
    call.opaque();
    for (const arg of call.args) if (arg.text.includes(' ')) call.script(arg);
  },
  'entr hyperfine proxychains proxychains4 torsocks sshpass dotenv fakeroot xvfb-run': (call) => {
    call.opaque();
    const { operands } = call.leadingOptions('p f e w r warmup runs');
    if (operands[0]?.text.includes(' ')) for (const operand of operands) call.script(operand);
    else call.run(operands);
  },
};
