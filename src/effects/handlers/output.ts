// What a program prints, where the next one may take it for paths or for code.
import { basename, dirname } from 'node:path';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { foundBelow, isExact, literal, someName, UNKNOWN, type Value } from '../shell/value.ts';

/** Passes on some of the lines that it is given, so a list of paths stays a list of paths. */
export function passLines(call: Call, operands: readonly Value[]): void {
  const files = operands.filter(({ text }) => text !== '-');
  call.files('read', files);
  if (files.length === 0) call.output.paths = call.stdin.paths?.map((path) => ({ ...path, partial: true }));
}

/** The lines are changed, so they are no longer those paths. */
export function unlisted(call: Call): void {
  call.output.paths = undefined;
}

export function cat(call: Call): void {
  if (call.args.length === 0) call.output = { ...call.stdin };
  if (call.words.join(' ') === '/dev/null') call.output.text = literal('');
}

export function listNames(call: Call, given: Given): void {
  const { operands } = given;
  const anyName: Value = { text: UNKNOWN, shown: 'what ls lists', glob: '*' };
  const named = operands.length > 0 && (given.has('-d') || operands.every((operand) => operand.glob !== undefined));
  // Given a folder, ls prints bare names, which the next program looks up in its own folder.
  call.output.paths = named ? operands : [{ ...anyName, partial: operands.length > 0 }];
}

export function pathPart(call: Call, given: Given, [part]: string[]): void {
  const [path, suffix] = given.operands;
  if (!path || given.reading.flags.length > 0) return;
  if (isExact(path) && (!suffix || isExact(suffix)))
    call.output.text = literal(part === 'folder' ? dirname(path.text) : basename(path.text, suffix?.text));
  else if (part === 'name') call.output.text = someName(`the name of ${path.shown}`);
}

/** The entry says `tree` if folders are searched, and `names` if only the names of files are printed. */
export function grep(call: Call, given: Given, words: string[]): void {
  const tree = words.includes('tree');
  const named = given.paths('FILE');
  const files = named.length === 0 && tree && Object.keys(call.stdin).length === 0 ? [literal('.')] : named;
  if (tree) call.files('read', files, { tree, partial: true });
  else passLines(call, files);
  if (words.includes('names') && files.length > 0)
    call.output.paths = files.map((file) =>
      tree && isExact(file) ? foundBelow(file, true) : { ...file, partial: true },
    );
}
