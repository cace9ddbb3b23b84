// What a sed script does beside printing, and what editing in place leaves.
import { type SedCommand, sedCommands } from '../../programs/scripts/sed.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { commandLine } from '../shell/quote.ts';
import { concat, isExact, isKnown, joinValues, literal, type Value } from '../shell/value.ts';

const MOST_DIFFS = 100;

function follow(call: Call, script: Value, commands: SedCommand[]): void {
  if (!isKnown(script) || script.open || commands.some(({ letter }) => letter === ''))
    call.opaque('has a script that may write files or run commands');
  for (const { letter, parts, writes } of commands) {
    if (writes !== undefined) call.files('write', writes ? literal(writes) : undefined);
    if (letter === 'r' || letter === 'R') call.files('read', literal(parts[0] ?? ''));
    if (letter === 'e' || (letter === 's' && /^[^w]*e/.test(parts[2] ?? '')))
      call.opaque('has a script that runs commands');
    if (letter === 'e' && parts[0]) call.script(literal(parts[0]));
  }
}

function emptiesFiles(commands: SedCommand[], isQuiet: boolean): boolean {
  const everyLine = ({ addresses, negated }: SedCommand): boolean =>
    !negated && /^(|1,\$|\/(\.\*?|\^)\/)$/.test(addresses.join(','));
  const prints = ({ letter, parts }: SedCommand): boolean =>
    /^[pPlaicrRFe=]?$/.test(letter) || (letter === 's' && /p/.test(parts[2] ?? ''));
  const [first, ...rest] = commands;
  const blanks =
    first?.letter === 's' && /^\^?\.\*\$?$/.test(first.parts[0] ?? '') && first.parts[1] === '' && rest.length === 0;
  return (
    (first !== undefined && (first.letter === 'd' || blanks) && everyLine(first)) || (isQuiet && !commands.some(prints))
  );
}

function editInPlace(call: Call, given: Given, script: Value, files: Value[]): void {
  const { collector } = call;
  const plainFlags = given.reading.flags.every(({ option }) =>
    option?.spellings.some((name) => /^-[inEe]$/.test(name)),
  );
  const replayable = collector.world.replay && collector.effects.complete && plainFlags && isExact(script);
  const sameWithoutWriting = [call.program, ...['-n', '-E'].filter((flag) => given.has(flag)), '-e', script.text];
  for (const file of files) {
    const path = replayable && collector.effects.files.length < MOST_DIFFS ? call.pathOf(file) : undefined;
    const becomes = path && !collector.mayHaveChanged([path]) ? commandLine([...sameWithoutWriting, path]) : undefined;
    call.files('edit', file, { becomes, existing: true });
  }
  const suffix = given.value('SUFFIX');
  if (files.length === 0) call.changes('files', 'edits in place what it is given');
  if (!suffix?.text) return;
  if (/[*/]/.test(suffix.text)) call.opaque('puts its backups elsewhere');
  call.files(
    'write',
    files.map((file) => concat([file, suffix])),
  );
}

export function sed(call: Call, given: Given): void {
  const script = joinValues(given.values('SCRIPT'), '\n');
  const commands = sedCommands(script.text);
  const files = given.paths('FILE');
  follow(call, script, commands);
  if (!given.has('-i', '-I')) return void call.files('read', files);
  editInPlace(
    call,
    given,
    { ...script, open: script.open || commands.some(({ writes }) => writes !== undefined) },
    files,
  );
  if (!given.value('SUFFIX')?.text && !given.has('-f') && emptiesFiles(commands, given.has('-n')))
    call.destroys('files', 'leaves the files that it edits empty. Safer: try it without -i first');
}
