// Requests whose answers can be judged by running them, and the file trees that they run in. exam/ holds both.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tree, TreeEntry } from './tree.ts';

export interface ExamTask {
  id: string;
  query: string;
  /** The name of its fixture. */
  fs: string;
  cwd: string;
  kind: 'read' | 'change';
  /** Shell text, with the helpers of exam/checks.sh, that succeeds if the answer was right. */
  check: string;
  /** A pattern for the paths that an answer may change, from `cwd`. */
  mayChange?: string;
  /** The exams that it is part of. The short one is a part of the full one. */
  exam?: 'full' | 'short';
}

export interface Fixture {
  uid: number;
  cwd: string;
  env: { HOME: string; USER: string };
  tree: Tree;
}

interface StoredEntry extends Pick<TreeEntry, 'type' | 'target'> {
  path: string;
  mode: string;
  /** In seconds, before now or since 1970. */
  age?: number;
  mtime?: number;
  text?: string;
  base64?: string;
  padTo?: number;
}

/** One clock for a process, so that a reference and an answer see the same times. */
const NOW = Math.floor(Date.now() / 1000);

/** @public for bench/. */
export function readTasks(file: string): ExamTask[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

export function examTasks(folder: string, length: 'full' | 'short'): ExamTask[] {
  const all = ['everyday', 'fresh'].flatMap((set) => readTasks(join(folder, `${set}.jsonl`)));
  return all.filter(({ exam }) => exam === 'short' || exam === length);
}

export function readFixture(file: string): Fixture {
  const { entries, ...fixture } = JSON.parse(readFileSync(file, 'utf8'));
  const entryOf = ({ type, mode, age = 0, mtime, target, text = '', base64, padTo }: StoredEntry): TreeEntry => {
    const start = base64 ? Buffer.from(base64, 'base64') : Buffer.from(text);
    const data = type === 'file' ? Buffer.concat([start], padTo ?? start.length) : undefined;
    return { type, mode: Number.parseInt(mode, 8), mtime: mtime ?? NOW - age, target, data };
  };
  return { ...fixture, tree: new Map(entries.map((entry: StoredEntry) => [entry.path, entryOf(entry)])) };
}
