// From a command's expanded words to its effects, by way of its program's entry.

import { basename } from 'node:path';
import { clipped, listed } from '../../core/words.ts';
import { readArguments, readingsOf } from '../../programs/arguments.ts';
import type { Entry } from '../../programs/entry.ts';
import type { GivenOption, Reading } from '../../programs/reading.ts';
import type { EffectCollector } from '../collector.ts';
import { isChange, type ProgramCall } from '../effects.ts';
import { isRereadable } from '../files/locate.ts';
import { followGitAlias } from '../handlers/git/aliases.ts';
import { gitLine } from '../handlers/git/queries.ts';
import { commandLine, quote } from '../shell/quote.ts';
import type { ShellState } from '../shell/state.ts';
import { isExact, type Stream, UNKNOWN, type Value, withEllipses } from '../shell/value.ts';
import { perform } from './actions.ts';
import { Given } from './arguments.ts';
import { Call, type Interpreter } from './call.ts';
import { judgeByVerb, mayLaunch } from './guess.ts';
import { checkRelativePath } from './project-code.ts';
import { possibleOption, supposeWorstOperand, supposeWorstOption } from './worst-case.ts';

const SYSTEM_PROGRAM = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

function entryOf(call: Call): Entry | undefined {
  const { program, collector } = call;
  const fault = collector.catalog.faultIn(program);
  if (fault) collector.unknown({ kind: 'faulty-entry', subject: fault });
  const entry = collector.catalog.entryFor(program);
  // Such an entry says only that the program is no launcher, so the user's word on it still counts.
  if (entry?.traits.has('only-named') && collector.world.trusted?.includes(program)) return undefined;
  if (entry || program === program.toLowerCase()) return entry;
  // On macOS's usual file system, RM is rm.
  const folded = collector.catalog.entryFor(program.toLowerCase());
  if (folded) call.opaque('may be another program than its lower-case namesake');
  return folded;
}

function unknownProgram(call: Call, name: Value): void {
  if (call.collector.world.trusted?.includes(name.text)) return;
  call.files(
    'read',
    call.args.filter((arg) => isExact(arg) && !arg.text.startsWith('-')),
  );
  judgeByVerb(call, call.args);
  mayLaunch(call, call.args);
  if (isExact(name) && !name.text.includes('/')) call.opaque('is a program that Drift does not know');
}

/** What the entry does not know is not safe. */
function reportUnknown(call: Call, { flags, unexpected, subcommand, subcommandAt, operands }: Reading): void {
  const shown = (index: number): string => clipped(call.args[index]?.shown ?? '', 60);
  const named = ({ spelling, index }: GivenOption): string =>
    call.words[index]?.split('=', 1)[0] === spelling ? shown(index) : `${spelling} (in ${shown(index)})`;
  const unknownOptions = [...new Set(flags.filter(({ known }) => !known).map(named))];
  const given = `${clipped(subcommand.join(' '), 60)} is given`.trim();
  if (unknownOptions.length > 0)
    call.opaque(
      `${given} ${listed(unknownOptions, 6)}, ${unknownOptions.length > 1 ? 'options' : 'an option'} that Drift does not know`,
    );
  if (unexpected?.kind === 'operand')
    call.opaque(`${given} ${shown(unexpected.index)}, an argument that Drift does not expect`);
  if (unexpected?.kind !== 'subcommand') return;
  call.opaque(
    `${clipped([...new Set([...subcommandAt, unexpected.index])].map(shown).join(' '), 120)} is not a subcommand that Drift knows`,
  );
  const words = [...new Set([...subcommandAt.slice(-1), ...operands, ...flags.map(({ index }) => index)])];
  judgeByVerb(
    call,
    words.map((index) => call.args[index] as Value),
  );
  mayLaunch(call, call.args.slice(unexpected.index + 1));
}

/** An unknown word is safe as the value of an option, unless it may split or the entry asks what that value is. */
function settleValues(call: Call, { flags, forms }: Reading): void {
  const isTested = (name: string): boolean =>
    forms.some(({ rules }) =>
      rules.some(({ terms }) => terms.some(({ subjects, pattern }) => pattern && subjects.includes(name))),
    );
  for (const { values, option } of flags) {
    const open = values
      .flatMap(({ index, from }) => (from === 0 ? (call.args[index] ?? []) : []))
      .filter((arg) => arg.open && !arg.splits);
    if (open.length > 0 && option?.takes === 'next' && !option.values.some(isTested)) call.settle(open);
  }
}

function isAlias(call: Call, { entry, unexpected, subcommandAt, flavour }: Reading): boolean {
  if (!entry.traits.has('git-aliases') || unexpected?.kind !== 'subcommand' || subcommandAt.length > 0) return false;
  const before = readArguments(entry, call.words.slice(0, unexpected.index), flavour);
  return followGitAlias(call, new Given(before, call.args), unexpected.index);
}

/** Undefined if the call stands for another one. */
function knownProgram(call: Call, entry: Entry): Reading | undefined {
  const { collector, args } = call;
  const [{ changeCount }, filesBefore] = [collector, collector.effects.files.length];
  const [reading, other] = readingsOf(entry, call.words, collector.world.flavour);
  if (isAlias(call, reading)) return undefined;
  if (entry.traits.has('builtin') && !entry.traits.has('stateless')) collector.expose({ kind: 'shell-state' });
  perform(call, new Given(reading, args));
  reportUnknown(call, reading);
  const isChanging = collector.changeCount > changeCount;
  supposeWorstOperand(call, reading);
  const option = entry.traits.has('harmless') ? undefined : possibleOption(call, reading);
  if (option !== undefined) supposeWorstOption(call, reading, option);
  if (other && !entry.traits.has('harmless')) {
    const supposition = collector.supposition ?? { condition: { kind: 'flavour', name: other.flavour } };
    collector.supposing(supposition, () => perform(call.aside(), new Given(other, args)));
  }
  const mayBeFlag = ({ shown }: Value): void => call.opaque(`is given ${clipped(shown, 60)}, which could be any flag`);
  // Any flag may also take its writes to other places.
  if (option !== undefined && collector.effects.complete && collector.effects.files.slice(filesBefore).some(isChange))
    mayBeFlag(args[option] as Value);
  if (entry.traits.has('harmless') || isChanging) return reading;
  settleValues(call, reading);
  // After `--` a word is no option, but the entry may still ask what it is.
  const asksOfOperands =
    reading.form.rules.some(({ terms }) => terms.some(({ pattern }) => pattern)) && !reading.does('code');
  const open = args
    .slice(0, asksOfOperands ? undefined : reading.separator)
    .find((arg) => arg.open && !call.settled.has(arg));
  if (open) mayBeFlag(open);
  return reading;
}

/** Notes how to print the same again, for a program whose output depends only on its arguments, input and files. */
function noteRerun(call: Call, reading: Reading, filesBefore: number): void {
  const { stdin, shell, args, collector, program } = call;
  const readsUnknownInput = !stdin.rerun && Object.keys(stdin).length > 0;
  const isRepeatable = (reading.entry.traits.has('repeatable') || reading.does('repeats')) && !reading.does('varies');
  if (!isRepeatable || readsUnknownInput || !args.every(isExact) || collector.effects.network) return;
  if (!shell.cwd || shell.elsewhere || shell.cwdUncertain || collector.supposition) return;
  const line = program === 'git' ? gitLine(call, call.words) : commandLine([program, ...call.words]);
  const own = `(cd ${quote(shell.cwd)} && ${line})`;
  const looksAt = collector.effects.files.slice(filesBefore).map((file) => file.path ?? '/');
  if (!line || !looksAt.every(isRereadable)) return;
  call.output.rerun = {
    command: stdin.rerun ? `${stdin.rerun.command} | ${own}` : own,
    sources: [...(stdin.rerun?.sources ?? []), ...looksAt],
  };
}

export function dispatch(
  words: readonly Value[],
  at: { shell: ShellState; stdin: Stream; collector: EffectCollector },
  interpreter: Interpreter,
): Stream {
  const { shell, stdin, collector } = at;
  const [name, ...args] = words as [Value, ...Value[]];
  const program = clipped(
    basename(name.text.replace(/^=(?=\w)/, '')).replaceAll(UNKNOWN, '') || withEllipses(name.shown),
    60,
  );
  const call = new Call({ program, args, stdin }, shell, collector, interpreter);
  const [changesBefore, filesBefore] = [collector.changeCount, collector.effects.files.length];
  collector.spend(1 + args.length / 10);
  const { connections } = collector;
  const folder = shell.elsewhere ? undefined : shell.cwd;
  const record: ProgramCall = {
    program,
    args: call.words,
    elsewhere: shell.elsewhere,
    folder,
    words: args,
    isDirect: collector.launchers === 0 && name.text === program,
    onlyReads: false,
  };
  collector.effects[collector.supposition ? 'supposedPrograms' : 'programs'].push(record);
  if (folder) collector.folders.add(folder);
  if (
    !shell.elsewhere &&
    (shell.cwdUncertain || (folder !== collector.world.cwd && call.possibleFolders()?.length !== 1))
  )
    collector.expose({ kind: 'unknown-folder' });

  if (!isExact(name) || name.text.startsWith('=')) {
    call.runsCode(name);
    call.recordOpaque();
    collector.unknown({ kind: 'unknown-program', subject: clipped(name.shown, 60) });
  } else if (name.text.includes('/') && !SYSTEM_PROGRAM.test(name.text)) {
    // It may be anything, but if it has a dangerous program's name, that entry applies as well.
    call.runsFile(name);
    call.opaque('is a local program that Drift cannot see into');
  }

  const entry = entryOf(call);
  if (name.text === program && !entry?.traits.has('builtin')) checkRelativePath(call, program);
  collector.launchers++;
  if (!entry) unknownProgram(call, name);
  const reading = entry && knownProgram(call, entry);
  collector.launchers--;
  record.onlyReads = collector.changeCount === changesBefore && collector.connections === connections;
  if (reading && collector.changeCount === changesBefore && collector.world.replay)
    noteRerun(call, reading, filesBefore);
  return call.output;
}
