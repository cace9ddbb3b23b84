// Sparse files: a range that was never written takes no space, and its copy must take none either.
import { ftruncateSync, writeSync } from 'node:fs';

const ZEROS = Buffer.alloc(4096);
/** Less than this may only be a file system that packs small files. */
const SMALLEST_HOLE_BYTES = 32 << 10;

type Size = { size: number | bigint; blocks: number | bigint };

export const bytesOnDisk = ({ size, blocks }: Size): number => Math.min(Number(size), Number(blocks) * 512);
export const hasHoles = (stats: Size): boolean => Number(stats.size) - bytesOnDisk(stats) >= SMALLEST_HOLE_BYTES;

/** Writes the pieces that `read` hands over into an empty file. With `keepsHoles`, blocks of zeros are skipped. */
export function fillFile<T>(file: number, keepsHoles: boolean, read: (sink: (piece: Buffer) => void) => T): T {
  let length = 0;
  const result = read((piece) => {
    const write = (start: number, end: number): void => {
      for (let at = start; at < end; ) at += writeSync(file, piece, at, end - at, length + at);
    };
    let start = 0;
    for (let at = 0; keepsHoles && at + ZEROS.length <= piece.length; at += ZEROS.length) {
      if (ZEROS.compare(piece, at, at + ZEROS.length) !== 0) continue;
      write(start, at);
      start = at + ZEROS.length;
    }
    write(start, piece.length);
    length += piece.length;
  });
  if (keepsHoles) ftruncateSync(file, length);
  return result;
}
