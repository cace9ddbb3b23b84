// Just enough tar to move a tree into a sandbox and out again through pipes, so that it can write nowhere on this machine.
import type { Tree, TreeEntry } from './tree.ts';

const BLOCK = 512;
const FLAGS = { file: '0', dir: '5', link: '2', other: '6' } as const;
const TYPES: Record<string, TreeEntry['type']> = { 0: 'file', 5: 'dir', 2: 'link' };

const octal = (value: number, width: number): string => value.toString(8).padStart(width - 1, '0');
const padded = (data: Buffer): Buffer[] => [data, Buffer.alloc(-data.length & (BLOCK - 1))];

function header(name: string, flag: string, size: number, { mode, mtime, target = '' }: TreeEntry): Buffer {
  const block = Buffer.alloc(BLOCK);
  block.write(name, 0, 100);
  block.write([octal(mode, 8), octal(0, 8), octal(0, 8), octal(size, 12), octal(mtime, 12), ''].join('\0'), 100);
  // The checksum is taken with blanks in its own place.
  block.write(`        ${flag}`, 148);
  block.write(target, 157, 100);
  block.write('ustar  ', 257);
  const sum = block.reduce((total, byte) => total + byte, 0);
  block.write(`${octal(sum, 7)}\0`, 148);
  return block;
}

export function pack(tree: Tree): Buffer {
  const parts = [...tree].flatMap(([path, entry]) => {
    const [name, data] = [Buffer.from(`${path.slice(1)}\0`), entry.data ?? Buffer.alloc(0)];
    const longName = name.length > 100 ? [header('././@LongLink', 'L', name.length, entry), ...padded(name)] : [];
    return [...longName, header(path.slice(1), FLAGS[entry.type], data.length, entry), ...padded(data)];
  });
  return Buffer.concat([...parts, Buffer.alloc(2 * BLOCK)]);
}

export function unpack(archive: Buffer): Tree {
  const tree: Tree = new Map();
  const text = (at: number, length: number): string =>
    archive
      .toString('utf8', at, at + length)
      .split('\0', 1)
      .join('');
  const number = (at: number, length: number): number => Number.parseInt(text(at, length), 8) || 0;
  /** The next entry's name (L) and target (K), where they do not fit its header. */
  let long: Record<string, string> = {};
  for (let at = 0; at + BLOCK <= archive.length && archive[at]; ) {
    const [size, flag] = [Math.max(number(at + 124, 12), 0), text(at + 156, 1) || '0'];
    if (flag === 'L' || flag === 'K') long[flag] = text(at + BLOCK, size);
    else if (flag !== 'x' && flag !== 'g') {
      const path = `/${(long.L ?? text(at, 100)).replace(/^\.?\/+|\/+$/g, '')}`;
      const type = TYPES[flag] ?? 'other';
      const data = type === 'file' ? archive.subarray(at + BLOCK, at + BLOCK + size) : undefined;
      const target = type === 'link' ? (long.K ?? text(at + 157, 100)) : undefined;
      if (path !== '/' && path !== '/.')
        tree.set(path, { type, mode: number(at + 100, 8) & 0o7777, mtime: number(at + 136, 12), data, target });
      long = {};
    }
    at += BLOCK + size + (-size & (BLOCK - 1));
  }
  return tree;
}
