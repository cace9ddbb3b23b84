// cache/changed-paths: a line for each record, so that a question about one path loads only the records that bear on it.
// It may name too many runs, and never too few. Lines are appended, and pruning writes the file anew.
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { attempt, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { makePrivateFolder, replaceFile } from '../../core/files.ts';
import { ancestors } from '../../core/paths.ts';

export interface IndexedRun {
  id: string;
  /** The sequence number and the time of its end. */
  order: number;
  time: number;
}

export interface IndexEntry extends IndexedRun {
  changed: string[];
  deleted: string[];
}

const MOST_PATHS = 50;
/** A line that says that each record which there was then has a line above it. */
const COMPLETE = '\ncomplete\n';
const MARKS = { changed: '', deleted: '-' };

const indexPath = (): string => driftPath('cache', 'changed-paths');

/** A folder stands for all that is in it, so that a large run has a short line too. */
function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  const outer = [...all].filter((path) => path === '/' || !all.has(dirname(path)));
  return outer.length > MOST_PATHS ? outermost(outer.map(dirname)) : outer;
}

function lineOf(entry: IndexEntry): string {
  const marked = (kind: keyof typeof MARKS): string[] => outermost(entry[kind]).map((path) => MARKS[kind] + path);
  // The line end comes first, so that a torn line takes no other with it.
  return `\n${entry.order} ${entry.time} ${entry.id} ${JSON.stringify([...marked('changed'), ...marked('deleted')])}`;
}

/** An index that cannot be kept up is removed, and is made again when it is needed. */
function orRemove(write: () => void): void {
  const written = attempt(UNWRITABLE, () => {
    write();
    return true;
  });
  if (!written) attempt(UNWRITABLE, () => rmSync(indexPath(), { force: true }));
}

function append(text: string): void {
  orRemove(() => {
    makePrivateFolder(dirname(indexPath()));
    appendFileSync(indexPath(), text, { mode: 0o600 });
  });
}

export const addToIndex = (entry: IndexEntry): void => append(lineOf(entry));

/** Only for one who has the store to themselves. */
export function replaceIndex(entries: readonly IndexEntry[]): void {
  orRemove(() => replaceFile(indexPath(), entries.map(lineOf).join('') + COMPLETE));
}

/** The index is searched as bytes, which saves decoding it. */
const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

export class PathIndex {
  private text = attempt(UNREACHABLE, () => readFileSync(indexPath(), 'latin1')) ?? '';

  /** False if something other than this Drift may have put a record into the store. */
  get isComplete(): boolean {
    const [index = 0, records = 0] = [indexPath(), driftPath('snapshots')].map(
      (path) => attempt(UNREACHABLE, () => statSync(path))?.mtimeMs,
    );
    return records <= index && this.text.includes(COMPLETE);
  }

  /** `entries` are those of all the records that it lacks. */
  complete(entries: readonly IndexEntry[]): void {
    const added = entries.map(lineOf).join('') + COMPLETE;
    append(added);
    this.text += asBytes(added);
  }

  /** Whether a run has changed this very path. */
  names(path: string): boolean {
    return this.text.includes(asBytes(JSON.stringify(path)));
  }

  /** The runs with such a change at, below or above one of these paths, or beside it under a longer name. Oldest first. */
  runsAt(paths: readonly string[], kind: keyof typeof MARKS = 'changed'): IndexedRun[] {
    const quoted = (path: string): string => asBytes(JSON.stringify(MARKS[kind] + path));
    const needles = paths.flatMap((path) => [quoted(path).slice(0, -1), ...ancestors(path).map(quoted)]);
    return this.runsWith(new Set(needles));
  }

  /** Oldest first. */
  allRuns(): IndexedRun[] {
    return this.runsWith([' [']);
  }

  private runsWith(needles: Iterable<string>): IndexedRun[] {
    const { text } = this;
    const runs = new Map<string, IndexedRun>();
    const head = /\n(-?\d+) (-?\d+) (\S+) [^\n]*/y;
    for (const needle of needles)
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, Math.max(head.lastIndex, at + 1))) {
        head.lastIndex = text.lastIndexOf('\n', at);
        const [, order, time, id] = head.exec(text) ?? [];
        if (id && Number(order) >= (runs.get(id)?.order ?? Number.NEGATIVE_INFINITY))
          runs.set(id, { id, order: Number(order), time: Number(time) });
      }
    return [...runs.values()].sort((a, b) => a.order - b.order);
  }
}
