// From a command's expanded words to its rule.
import { basename } from 'node:path';
import { clipped, names } from '../core/words.ts';
import { Call, type Interpreter } from './call.ts';
import { judgeByVerb } from './families/verbs.ts';
import type { Ledger } from './ledger.ts';
import { isRereadable } from './locate.ts';
import { commandLine, quote } from './quote.ts';
import { ruleFor } from './rules.ts';
import type { ShellState } from './shell-state.ts';
import { isExact, type Stream, UNKNOWN, type Value } from './value.ts';

const SYSTEM_PROGRAM = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

/** Programs whose output depends only on their arguments, their input and the files that they name. */
const REPEATABLE = new Set(
  names(
    'find fd ls grep egrep fgrep rg head tail cat sort uniq cut tr sed awk rev tac basename dirname echo printf seq realpath git',
  ),
);

function asksForHelp({ words: [flag, ...others] }: Call): boolean {
  return others.length === 0 && (flag === '--help' || flag === '--version');
}

function unknownProgram(call: Call, name: Value): void {
  if (call.ledger.world.trusted?.includes(name.text)) {
    call.settle();
    return;
  }
  call.files('read', call.options().operands.filter(isExact));
  judgeByVerb(call);
  if (!name.text.includes('/')) call.opaque('is a program that Drift has no rule for');
}

function noteRerun(call: Call, filesBefore: number): void {
  const { stdin, shell, args, ledger, program } = call;
  const readsUnknownInput = !stdin.rerun && Object.keys(stdin).length > 0;
  if (
    !REPEATABLE.has(program) ||
    readsUnknownInput ||
    !args.every(isExact) ||
    !shell.cwd ||
    shell.elsewhere ||
    shell.cwdDoubtful
  )
    return;
  if (
    ledger.effects.network ||
    (/^(sort|tail)$/.test(program) && call.options('k t n c').has('R random-sort f F follow'))
  )
    return;
  const own = `(cd ${quote(shell.cwd)} && ${commandLine([program, ...call.words])})`;
  const looksAt = ledger.effects.files.slice(filesBefore).map((file) => file.path ?? '/');
  // Other subcommands of git can run programs that the repository names.
  if (
    !looksAt.every(isRereadable) ||
    (program === 'git' && (call.words[0] !== 'ls-files' || call.options().has('m modified')))
  )
    return;
  call.output.rerun = {
    command: stdin.rerun ? `${stdin.rerun.command} | ${own}` : own,
    sources: [...(stdin.rerun?.sources ?? []), ...looksAt],
  };
}

export function dispatch(
  words: readonly Value[],
  at: { shell: ShellState; stdin: Stream; ledger: Ledger },
  interpreter: Interpreter,
): Stream {
  const { shell, stdin, ledger } = at;
  const [name, ...args] = words as [Value, ...Value[]];
  const program = clipped(basename(name.text.replace(/^=(?=\w)/, '')).replaceAll(UNKNOWN, '') || name.shown, 60);
  const call = new Call({ program, args, stdin }, shell, ledger, interpreter);
  const [marksBefore, filesBefore] = [ledger.marks, ledger.effects.files.length];
  ledger.spend(1 + args.length / 10);
  ledger.effects.programs.push({ program, args: call.words });

  if (!isExact(name) || name.text.startsWith('=')) {
    call.runsCode(name);
    ledger.unknown(`Which program ${clipped(name.shown, 60)} runs is known only when the command runs.`);
  } else if (name.text.includes('/') && !SYSTEM_PROGRAM.test(name.text)) {
    // It may be anything, but if it has a dangerous program's name, that rule applies as well.
    call.runsFile(name);
    call.opaque('is a local program that Drift cannot see into');
  }

  const rule = ruleFor(call);
  if (!rule) unknownProgram(call, name);
  else if (!asksForHelp(call)) rule(call);

  const flagsEnd = call.words.indexOf('--');
  const open = (flagsEnd < 0 ? args : args.slice(0, flagsEnd)).find((arg) => arg.open && !call.settled.has(arg));
  if (open && rule && ledger.marks === marksBefore)
    call.opaque(`is given ${clipped(open.shown, 60)}, which could be any flag`);
  if (ledger.marks === marksBefore && ledger.world.replay) noteRerun(call, filesBefore);
  return call.output;
}
