import { opendirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { attempt } from '../core/errors.ts';
import { isClosed } from './protected-folders.ts';
import { UNREADABLE } from './start-of-file.ts';

const MOST_NAMES = 3000;
const MOST_PER_FOLDER = 1500;
const DEEPEST = 4;
const TIME_MS = 50;
const NOT_ENTERED = /^(\..*|node_modules|__pycache__|venv|vendor|target|Library)$/;

const SYSTEM = /^\/(proc|sys|dev|usr|s?bin|lib\w*|run|var|etc|boot|snap|System|private)$/;

function isEntered(path: string, cwd: string): boolean {
  if (!path.endsWith('/') || path.split('/').length > DEEPEST || NOT_ENTERED.test(basename(path))) return false;
  const folder = resolve(cwd, path);
  return !SYSTEM.test(folder) && !isClosed(folder);
}

/** Paths in and below `cwd`, nearest first, within bounds of number and time. Folders end in a slash. */
export function nearbyPaths(cwd: string): string[] {
  const deadline = Date.now() + TIME_MS;
  const found: string[] = [];
  const folders = [''];
  for (const folder of folders) {
    if (found.length >= MOST_NAMES || (folder && Date.now() > deadline)) break;
    // Unlike readdir, this can stop part of the way through a huge folder.
    const listing = attempt(UNREADABLE, () => opendirSync(join(cwd, folder), { bufferSize: 256 }));
    const here: string[] = [];
    for (
      let entry = attempt(UNREADABLE, () => listing?.readSync());
      entry && here.length < MOST_PER_FOLDER;
      entry = listing?.readSync()
    ) {
      here.push(`${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
    }
    listing?.closeSync();
    found.push(...here.sort());
    folders.push(...here.filter((path) => isEntered(path, cwd)));
  }
  return found;
}
