// A tree of files in memory, and its copy in a scratch folder.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export interface TreeEntry {
  type: 'file' | 'dir' | 'link' | 'other';
  mode: number;
  /** In seconds. */
  mtime: number;
  data?: Buffer | undefined;
  target?: string | undefined;
}

/** By absolute path, with each folder before what it holds. */
export type Tree = Map<string, TreeEntry>;

/** What was added, removed or altered. Times and /tmp do not count. */
export function changedPaths(before: Tree, after: Tree): string[] {
  const isSame = (a?: TreeEntry, b?: TreeEntry): boolean =>
    a?.type === b?.type &&
    a?.target === b?.target &&
    (a?.type === 'link' || a?.mode === b?.mode) &&
    (!a?.data || a.data.equals(b?.data as Buffer));
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => path !== '/etc' && !path.startsWith('/tmp/') && !isSame(before.get(path), after.get(path)))
    .sort();
}

/** Each folder and file is opened to its owner on the way, because a command may have closed it. */
function walk(root: string, path: string, visit: (path: string, entry: TreeEntry) => void): void {
  for (const name of readdirSync(root + path).sort()) {
    const inner = `${path}/${name}`;
    const stats = lstatSync(root + inner);
    const type = stats.isFile() ? 'file' : stats.isDirectory() ? 'dir' : stats.isSymbolicLink() ? 'link' : 'other';
    if (type === 'file' || type === 'dir') chmodSync(root + inner, 0o700);
    visit(inner, { type, mode: stats.mode & 0o7777, mtime: Math.floor(stats.mtimeMs / 1000) });
    if (type === 'dir') walk(root, inner, visit);
  }
}

/** The copy has other modes afterwards. */
export function readTree(root: string): Tree {
  const tree: Tree = new Map();
  walk(root, '', (path, entry) => {
    const data = entry.type === 'file' ? readFileSync(root + path) : undefined;
    tree.set(path, { ...entry, data, target: entry.type === 'link' ? readlinkSync(root + path) : undefined });
  });
  return tree;
}

function writeTree(root: string, tree: Tree): void {
  const plain = [...tree].filter(([, { type }]) => type === 'file' || type === 'dir');
  for (const [path, { data }] of plain) {
    mkdirSync(data ? dirname(root + path) : root + path, { recursive: true });
    if (data) writeFileSync(root + path, data);
  }
  // Links come last, so that nothing is written through one.
  for (const [path, { target }] of tree) if (target !== undefined) symlinkSync(target, root + path);
  for (const [path, { mode, mtime }] of plain.toReversed()) {
    utimesSync(root + path, mtime, mtime);
    chmodSync(root + path, mode);
  }
}

/** `work` gets the folder that stands for the tree's `/`. */
export async function withCopy<Result>(tree: Tree, work: (root: string) => Promise<Result>): Promise<Result> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'drift-exam-')));
  const remove = (): void => {
    walk(root, '', () => {});
    rmSync(root, { recursive: true, force: true });
  };
  process.on('exit', remove);
  try {
    writeTree(root, tree);
    return await work(root);
  } finally {
    process.off('exit', remove);
    remove();
  }
}
