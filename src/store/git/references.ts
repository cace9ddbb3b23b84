// What became of a repository's branches, tags and stashes, read from the files that hold them.

import { gitText } from '../../effects/files/repository.ts';
import { quote } from '../../effects/shell/quote.ts';
import { type FileState, kindOf } from '../snapshot/file-state.ts';
import { savedBytes } from '../storage/objects.ts';

/** A file's content before and after. A missing file is empty. */
export interface Rewritten {
  path: string;
  sides: [string, string];
}

export interface ReferenceChange {
  /** The folder of the repository's data. For HEAD, that of its working tree's own. */
  data: string;
  /** `HEAD`, `stash`, or a name below `refs/`. */
  name: string;
  /** A commit, or for HEAD perhaps a branch. For the stash, the lines of its log. */
  sides: [string, string];
}

const REFERENCE = /^(.*?)\/(?:refs\/((?:heads|tags|remotes)\/.+)|(packed-refs)|logs\/refs\/(stash)|(HEAD))$/s;
const VALUE = /^([0-9a-f]{40,64}|ref: refs\/.*)?$/;

export const mayBeReference = (path: string): boolean =>
  REFERENCE.test(path) && !/\/logs\/(HEAD$|refs\/(?!stash$))/.test(path);

const unpacked = (text: string): Map<string, string> =>
  new Map(
    [...text.matchAll(/^([0-9a-f]{40,64}) refs\/((?:heads|tags|remotes)\/.+)$/gm)].map(([, id = '', name = '']) => [
      name,
      id,
    ]),
  );

export function referenceChanges(files: readonly Rewritten[]): ReferenceChange[] {
  const byPath = new Map(files.map(({ path, sides }) => [path, sides]));
  const sidesOf = (path: string): [string, string] => byPath.get(path) ?? [gitText(path), gitText(path)];
  const packs = new Map<string, Map<string, string>[]>();
  const packed = (data: string): Map<string, string>[] =>
    packs.get(data) ??
    (packs.set(data, sidesOf(`${data}/packed-refs`).map(unpacked)).get(data) as Map<string, string>[]);
  const changes = new Map<string, ReferenceChange>();
  for (const { path, sides } of files.filter((file) => mayBeReference(file.path))) {
    const [, data = '', loose, pack, stash, head] = REFERENCE.exec(path) ?? [];
    const names = pack ? packed(data).flatMap((side) => [...side.keys()]) : [loose ?? stash ?? head ?? ''];
    for (const name of names) {
      const values =
        stash || head
          ? sides
          : sidesOf(`${data}/refs/${name}`).map((text, side) => text || packed(data)[side]?.get(name));
      const [was = '', is = ''] = values.map((text) => text?.trim());
      if (was !== is && (stash || (VALUE.test(was) && VALUE.test(is))))
        changes.set(`${data} ${name}`, { data, name, sides: [was, is] });
    }
  }
  return [...changes.values()];
}

/** The git commands that would take the references from their first side to their second. */
export function commandsToMatch(changes: readonly ReferenceChange[], currentBranch: string): string[] {
  return changes.flatMap(({ name, sides: [, wanted] }) => {
    const [, kind, short = ''] = /^(heads|tags)\/(.+)/.exec(name) ?? [];
    const [id, named] = [wanted.slice(0, 10), quote(short)];
    if (name === 'HEAD') return wanted ? [`git checkout ${quote(wanted.replace('ref: refs/heads/', ''))}`] : [];
    if (kind === 'tags') return [wanted ? `git tag -f ${named} ${id}` : `git tag -d ${named}`];
    if (kind !== 'heads') return [];
    if (!wanted) return [`git branch -D ${named}`];
    return [currentBranch === short ? `git reset --keep ${id}` : `git branch -f ${named} ${id}`];
  });
}

/** The files among these that may hold references, with what the store has of them. */
export function rewrittenIn(pairs: readonly { path: string; sides: (FileState | undefined)[] }[]): Rewritten[] {
  const textOf = (entry: FileState | undefined): string | undefined =>
    kindOf(entry) === 'file' ? savedBytes(entry as FileState)?.toString() : '';
  return pairs.flatMap(({ path, sides }) => {
    const [was, is] = mayBeReference(path) ? sides.map(textOf) : [];
    return was !== undefined && is !== undefined ? [{ path, sides: [was, is] }] : [];
  });
}
