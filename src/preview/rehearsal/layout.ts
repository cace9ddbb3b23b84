// The sandbox's file system. Every host folder is seen through an overlay, even a read-only one: a plain bind would
// let the command reach the sockets and FIFOs in it.
import { readFileSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { childPath, childrenOf, hasRawBytes, statOf } from '../../core/file-names.ts';
import { ancestors, isWithin } from '../../core/paths.ts';
import { isDirectory } from '../../effects/files/locate.ts';

interface Overlay {
  path: string;
  writable: boolean;
  mode: number;
}

export interface Layout {
  /** Parents first. */
  overlays: Overlay[];
  /** bwrap's arguments for the folders that cannot be overlaid whole, because something is mounted below them. */
  skeleton: string[];
}

/** Reading any other kind could reach a network or a process. */
const LOCAL_FILE_SYSTEM = /^(ext[234]|xfs|btrfs|zfs|f2fs|bcachefs|tmpfs|overlay|squashfs|erofs|rootfs)$/;
const NEVER_SHOWN = /^\/(proc|sys|dev|run)(\/|$)/;
const SHOWN_ONLY_IF_NAMED = /^\/(mnt|media|boot|lost\+found|var\/lib\/(docker|containerd|containers|kubelet))$/;
const MOST_ENTRIES = 600;

function mountTable(): Map<string, string> {
  const rows = readFileSync('/proc/self/mountinfo', 'utf8').trim().split('\n');
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return new Map(rows.map((row) => [unescaped(row.split(' ')[4] ?? ''), row.split(' - ')[1]?.split(' ')[0] ?? '']));
}

/** Undefined if the folders cannot be shown. `changeable` are the paths where changes are expected. */
export function layoutFor(changeable: readonly string[], cwd: string): Layout | undefined {
  const mounts = mountTable();
  const uid = process.getuid?.();
  const hasMountBelow = (folder: string): boolean =>
    [...mounts.keys()].some((mount) => mount !== folder && isWithin(mount, folder));
  const isLocal = (path: string): boolean =>
    LOCAL_FILE_SYSTEM.test([path, ...ancestors(path)].map((place) => mounts.get(place)).find(Boolean) ?? '');
  const overlays = new Map<string, Overlay>();
  const skeleton: string[] = [];
  const split = new Set<string>();

  const show = (path: string, writable: boolean): void => {
    if (NEVER_SHOWN.test(path) || !isLocal(path) || (SHOWN_ONLY_IF_NAMED.test(path) && !writable) || hasRawBytes(path))
      return;
    const stats = statOf(path);
    if (stats?.isDirectory() && !hasMountBelow(path)) {
      // The top of an overlay belongs to us, so only folders that we may really write to are made writable.
      const mayWrite = stats.uid === uid || (stats.mode & 0o002) !== 0;
      overlays.set(path, {
        path,
        writable: (writable && mayWrite) || overlays.get(path)?.writable === true,
        mode: stats.mode & 0o7777,
      });
    } else if (stats?.isDirectory()) {
      if (path !== '/' && !split.has(path)) skeleton.push('--dir', path);
      for (const name of childrenOf(path).slice(0, MOST_ENTRIES)) {
        const child = childPath(path, name);
        if (!split.has(path) || isDirectory(child)) show(child, writable && !SHOWN_ONLY_IF_NAMED.test(child));
      }
      split.add(path);
    } else if (split.has(dirname(path))) return;
    else if (stats?.isSymbolicLink()) skeleton.push('--symlink', readlinkSync(path), path);
    else if (stats?.isFile()) skeleton.push('--ro-bind', path, path);
  };

  show('/', false);
  // Changing a file copies its folders up to the overlay's top, which fails for a folder of another owner.
  const tops = changeable.map((path) => {
    let top = [path, ...ancestors(path)].find((place) => statOf(place)?.isDirectory()) ?? '/';
    while (top !== '/' && statOf(top)?.uid === uid && statOf(dirname(top))?.uid === uid && !hasMountBelow(dirname(top)))
      top = dirname(top);
    return top;
  });
  for (const top of new Set(tops)) show(top, true);
  const sorted = [...overlays.values()].sort((a, b) => a.path.length - b.path.length);
  const showsCwd = split.has(cwd) || sorted.some(({ path }) => isWithin(cwd, path));
  return showsCwd && sorted.length <= MOST_ENTRIES ? { overlays: sorted, skeleton } : undefined;
}
