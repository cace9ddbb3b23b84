// All that is below a folder, as the laws compare it. It shares no code with the store.
import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface Thing {
  isFolder: boolean;
  isFile: boolean;
  mode: number;
  /** A file's hash or a link's target. An empty file has none. */
  content: string;
  time: bigint;
  /** The inode itself, which carries hard links, extended attributes and ACLs. */
  identity: string;
}

/** By path, in which each character is one byte. */
export type Disk = Map<string, Thing>;

export function diskAt(root: string, leftOut: string): Disk {
  const disk: Disk = new Map();
  const visit = (name: string): void => {
    const path = Buffer.from(name, 'latin1');
    const stats = lstatSync(path, { bigint: true });
    const [mode, isFolder, isFile] = [Number(stats.mode), stats.isDirectory(), stats.isFile()];
    const needed = isFolder ? 0o500 : isFile ? 0o400 : 0;
    const isLocked = (mode & needed) !== needed;
    if (isLocked) chmodSync(path, mode | needed);
    const hash = () => (isFile && stats.size ? createHash('sha1').update(readFileSync(path)).digest('hex') : '');
    const content = stats.isSymbolicLink() ? readlinkSync(path, 'latin1') : hash();
    const [time, identity] = [stats.mtimeNs / 1000n, `${stats.ino} ${stats.birthtimeNs}`];
    disk.set(name, { isFolder, isFile, mode, content, time, identity });
    for (const child of isFolder ? readdirSync(path, 'latin1') : [])
      if (`${name}/${child}` !== leftOut) visit(`${name}/${child}`);
    if (isLocked) chmodSync(path, mode);
  };
  visit(root);
  return disk;
}

export const looksAlike = (a: Thing | undefined, b: Thing | undefined): boolean =>
  a?.mode === b?.mode && a?.content === b?.content;

const described = (thing: Thing | undefined): string =>
  thing ? `${thing.mode.toString(8)} ${thing.content.slice(0, 12)} ${thing.time}` : 'nothing';

/** Where type, bytes, mode, link target or time differ. */
export function differences(wanted: Disk, found: Disk): string[] {
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((path) => {
    const [a, b] = [wanted.get(path), found.get(path)];
    return looksAlike(a, b) && a?.time === b?.time ? [] : [`${path} is ${described(b)}, and not ${described(a)}`];
  });
}

/** The files whose bytes are in none of the later states. */
export function lostFrom(earlier: Disk, ...later: Disk[]): string[] {
  const kept = new Set(later.flatMap((disk) => [...disk.values()].map(({ content }) => content)));
  return [...earlier]
    .filter(([, { isFile, content }]) => isFile && content && !kept.has(content))
    .map(([path]) => path);
}
