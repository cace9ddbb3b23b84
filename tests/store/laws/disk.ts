// All that is below a folder, as the laws compare it. It shares no code with the store.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface Thing {
  isFolder: boolean;
  isFile: boolean;
  mode: number;
  /** A file's hash or a link's target. An empty file has none. */
  content: string;
  time: bigint;
  size: number;
  hasHoles: boolean;
  /** Its extended attributes and ACL, where those were read. */
  attributes?: string;
  /** The inode itself, which carries hard links, extended attributes and ACLs. */
  identity: string;
}

/** By path, in which each character is one byte. */
export type Disk = Map<string, Thing>;

function readAttributes(root: string, disk: Disk): void {
  const words = ['-RPhd', '-m-', '-ehex', '--absolute-names', root];
  const { stdout } = spawnSync('getfattr', words, { encoding: 'latin1', env: { ...process.env, LC_ALL: 'C' } });
  for (const thing of disk.values()) thing.attributes = '';
  for (const [, name, lines] of stdout.matchAll(/^# file: (.*)\n((?:.+\n)+)/gm)) {
    const path = name.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    disk.get(path).attributes = lines.trim().split('\n').sort().join();
  }
}

export function diskAt(root: string, withAttributes: boolean): Disk {
  const disk: Disk = new Map();
  let isReadable = true;
  const visit = (name: string): void => {
    const path = Buffer.from(name, 'latin1');
    const stats = lstatSync(path, { bigint: true });
    const [mode, isFolder, isFile] = [Number(stats.mode), stats.isDirectory(), stats.isFile()];
    const needed = isFolder ? 0o500 : isFile ? 0o400 : 0;
    const isLocked = (mode & needed) !== needed;
    if (isLocked) chmodSync(path, mode | needed);
    isReadable &&= !isLocked;
    const hash = () => (isFile && stats.size ? createHash('sha1').update(readFileSync(path)).digest('hex') : '');
    const content = stats.isSymbolicLink() ? readlinkSync(path, 'latin1') : hash();
    const [time, identity] = [stats.mtimeNs / 1000n, `${stats.ino} ${stats.birthtimeNs}`];
    disk.set(name, {
      isFolder,
      isFile,
      mode,
      content,
      time,
      identity,
      size: Number(stats.size),
      hasHoles: stats.size - stats.blocks * 512n > 50_000n,
    });
    for (const child of isFolder ? readdirSync(path, 'latin1') : []) visit(`${name}/${child}`);
    if (isLocked) chmodSync(path, mode);
  };
  visit(root);
  if (withAttributes && isReadable) readAttributes(root, disk);
  return disk;
}

export const looksAlike = (a: Thing | undefined, b: Thing | undefined): boolean =>
  a?.mode === b?.mode && a?.content === b?.content;

const described = (thing: Thing | undefined): string =>
  thing ? `${thing.mode.toString(8)} ${thing.content.slice(0, 12)} ${thing.time}` : 'nothing';

/** Where type, bytes, mode, link target, time, attributes or holes differ. */
export function differences(wanted: Disk, found: Disk): string[] {
  return [...new Set([...wanted.keys(), ...found.keys()])].flatMap((path) => {
    const [a, b] = [wanted.get(path), found.get(path)];
    if (a?.attributes !== undefined && b?.attributes !== undefined && a.attributes !== b.attributes)
      return [`${path} has the attributes "${b.attributes}", and not "${a.attributes}"`];
    if (a?.hasHoles && b && !b.hasHoles && looksAlike(a, b)) return [`${path} has lost its holes`];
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

/** The names that were one file, and no longer are. git links its objects only to save space. */
export function splitLinks(wanted: Disk, found: Disk): string[] {
  const own = [...wanted].filter(([path]) => !path.includes('/objects/'));
  const firstNames = new Map(own.map(([path, { identity }]) => [identity, path]));
  return own
    .filter(([path, { identity }]) => found.get(path)?.identity !== found.get(firstNames.get(identity))?.identity)
    .map(([path]) => `${path} is no longer a hard link`);
}
