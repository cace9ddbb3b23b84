// The names that archivers and compressors read and write.

import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { isDocument } from '../calls/path-mistakes.ts';
import { isRereadable } from '../files/locate.ts';
import { quote } from '../shell/quote.ts';
import { concat, isExact, isSeveral, literal, type Value } from '../shell/value.ts';

const PACKED = /[.-](t?gz|t?bz2?|t?xz|t?lz(ma)?|t?zst|lz4|[Zz]|br)$/;

/** `tar czf *.txt` makes the first match the archive, and overwrites it. */
function writesArchive(call: Call, archive: Value, action: 'write' | 'edit'): void {
  call.files(action, archive);
  const isGlob = isSeveral(archive) && !archive.partial && !/\.(tar|zip)\b/.test(archive.text);
  if (isGlob || (action === 'write' && isDocument(archive))) call.hazard('archive-name', 'files', archive.shown);
}

const LIST_END = '/end of the names/';

/**
 * Unpacks into `place`. For the preview, the archive is asked for the names at its top.
 * `listings` are the commands that list it: by name, and with each member's type first on its line.
 */
function unpacks(place: Call, archive: string | undefined, listings: [string, string]): void {
  const { collector } = place;
  const [byName, byType] = listings.map((listing) => `${listing} ${quote(archive ?? '')}`);
  const isReadable =
    archive !== undefined && !place.shell.elsewhere && isRereadable(archive) && !collector.mayHaveChanged([archive]);
  const listed = isReadable
    ? collector.world.replay?.(`set -o pipefail; ${byName} && echo ${quote(LIST_END)} && ${byType} | cut -c1`)
    : undefined;
  const [names = '', types] = listed?.split(`${LIST_END}\n`) ?? [];
  const tops = new Set(
    names
      .split('\n')
      .filter(Boolean)
      .map((name) => name.replace(/^(\.\/)+/, '').split('/', 1)[0] || '.'),
  );
  // Odd bytes are listed as escapes, each lister in its own way.
  if (
    !types ||
    /^\/|(^|\/)\.\.(\/|$)/m.test(names) ||
    [...tops].some((name) => /[^ -~]|[\\?^*]/.test(name)) ||
    !collector.canAfford(tops.size * 8)
  )
    return void place.writesInside();
  const linkless = !/^[lh]/m.test(types);
  for (const name of tops) {
    if (name === '.') place.files('alter', literal('.'));
    else place.writesInside(literal(`./${name}`), { linkless });
  }
  const folder = place.pathOf(literal('.'));
  if (!linkless && folder) collector.linkHazards.mayGainLinks(folder, place);
}

/** `mode` is `write` or `edit` for making an archive, or `extract`. */
export function tar(call: Call, given: Given, [mode]: string[]): void {
  // Each -C applies to the members after it, and goes on from the one before.
  const places = [call];
  for (const folder of given.values('DIR')) places.push((places.at(-1) ?? call).within(folder));
  if (mode !== 'write' && mode !== 'edit') {
    const keepsNames = !given.has(
      '--strip-components',
      '--transform',
      '--one-top-level',
      '--backup',
      '-i',
      '-I',
      '-G',
      '-g',
    );
    const archive =
      keepsNames && given.value('ARCHIVE')?.text !== '-' ? call.pathOf(given.value('ARCHIVE')) : undefined;
    for (const place of places.length > 1 ? places.slice(1) : places) unpacks(place, archive, ['tar -tf', 'tar -tvf']);
    return;
  }
  const members = given.values('MEMBER');
  const dereferences = given.has('-h') || undefined;
  for (const place of places) place.files('read', members, { tree: true });
  for (const archive of given.values('ARCHIVE')) if (archive.text !== '-') writesArchive(call, archive, mode);
  for (const place of given.has('--remove-files') ? places : [])
    place.files('delete', given.has('-T') ? undefined : members, {
      tree: true,
      dereferences,
      throughLinks: dereferences,
    });
}

export function unzip(call: Call, given: Given): void {
  const archive = given.has('-j', '-L', '-O', '-I') ? undefined : call.pathOf(given.value('ARCHIVE'));
  unpacks(call.within(given.value('FOLDER')), archive, ['unzip -Z1', 'unzip -Z']);
}

export function zip(call: Call, given: Given): void {
  const archive = given.value('ARCHIVE');
  if (!archive || archive.text === '-') return;
  writesArchive(call, /\.[^/]*$/.test(archive.text) ? archive : concat([archive, literal('.zip')]), 'edit');
}

/** Each FILE becomes another. The first goes, unless -k is given, or the entry says `keeps` and --rm is not. */
function convert(call: Call, given: Given, keeps: boolean, pair: (file: Value) => [Value, Value]): void {
  const stays = !given.has('--rm') && (keeps || given.surelyHas('-k'));
  for (const file of given.values('FILE').filter(({ text }) => text !== '-')) {
    const [source, result] = pair(file);
    if (given.has('-r') && (call.isFolder(file) || !isExact(file))) call.writesInside(file);
    if (isExact(file) && call.isFolder(file)) continue;
    call.files(stays ? 'read' : 'delete', source, { lossless: true });
    if (given.values('OUTPUT').length === 0) call.files('write', result);
  }
}

const suffixOf = (given: Given, usual: string): Value => given.value('SUFFIX') ?? literal(usual);

export function compress(call: Call, given: Given, [usual = '', keeps]: string[]): void {
  convert(call, given, keeps === 'keeps', (file) => [
    file,
    { ...concat([file, suffixOf(given, usual)]), ...(file.deep && { shown: 'a compressed copy of each match' }) },
  ]);
}

export function decompress(call: Call, given: Given, [usual = '', keeps]: string[]): void {
  const suffix = suffixOf(given, usual);
  convert(call, given, keeps === 'keeps', (file) => {
    if (!isExact(file)) return [file, { ...file, glob: file.glob?.replace(/[^/]*$/, '**'), partial: true }];
    if (suffix.text && file.text.endsWith(suffix.text)) return [file, literal(file.text.slice(0, -suffix.text.length))];
    // Given a name without its suffix, gunzip looks for one with it, and bunzip2 adds .out.
    if (!PACKED.test(file.text))
      return usual === '.bz2' ? [file, concat([file, literal('.out')])] : [concat([file, suffix]), file];
    return [file, literal(file.text.replace(/\.t(gz|bz2?|xz|lz|zst)$/, '.tar.gz').replace(PACKED, ''))];
  });
}
