import { opendirSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../core/errors.ts';

const MOST_NAMES = 3000;
const MOST_PER_FOLDER = 1500;
const DEEPEST = 4;
const TIME_MS = 50;
const NOT_ENTERED = /^(\..*|node_modules|__pycache__|venv|vendor|target|Library)$/;

/** Paths in and below `cwd`, nearest first, within bounds of number and time. Folders end in a slash. */
export function nearbyPaths(cwd: string): string[] {
  const deadline = Date.now() + TIME_MS;
  const found: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (found.length >= MOST_NAMES || (folder && Date.now() > deadline)) break;
    // Unlike readdir, this can stop part of the way through a huge folder.
    const listing = orUndefined(() => opendirSync(join(cwd, folder), { bufferSize: 256 }));
    const here: string[] = [];
    for (
      let entry = orUndefined(() => listing?.readSync());
      entry && here.length < MOST_PER_FOLDER;
      entry = listing?.readSync()
    ) {
      const path = `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`;
      here.push(path);
      const isSystem = cwd === '/' && /^(proc|sys|dev|usr|lib\w*|run|var|etc)\/$/.test(path);
      if (entry.isDirectory() && !NOT_ENTERED.test(entry.name) && !isSystem && path.split('/').length <= DEEPEST)
        folders.push(path);
    }
    listing?.closeSync();
    found.push(...here.sort());
  }
  return found;
}
