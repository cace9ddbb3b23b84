// cache/changed-paths: a line for each record, so that a question about one path loads only the records that bear on it.
// It may name too many runs, and never too few. Lines are appended, and pruning writes the file anew.
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { attempt, MALFORMED, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { makePrivateFolder, replaceFile } from '../../core/files.ts';
import { ancestors, isWithin } from '../../core/paths.ts';

export interface IndexedRun {
  id: string;
  /** The sequence number of its end. */
  order: number;
}

export interface IndexEntry extends IndexedRun {
  time: number;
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

const byOrder = (a: IndexedRun, b: IndexedRun): number => a.order - b.order;
const completeLines = (entries: readonly IndexEntry[]): string =>
  entries.toSorted(byOrder).map(lineOf).join('') + COMPLETE;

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

/** After a record has been removed, so that the index is not taken to be behind the store. */
export const touchIndex = (): void => append('\n');

/** Only for one who has the store to themselves. */
export function replaceIndex(entries: readonly IndexEntry[]): void {
  orRemove(() => replaceFile(indexPath(), completeLines(entries)));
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
    const added = completeLines(entries);
    append(added);
    this.text += asBytes(added);
  }

  /** Whether a run has changed this very path. */
  names(path: string): boolean {
    return this.text.includes(asBytes(JSON.stringify(path)));
  }

  /** The runs with a change at, below or above one of these paths, or beside it under a longer name. Oldest first. */
  runsAt(paths: readonly string[]): IndexedRun[] {
    return this.runsOn(this.linesAbout(paths, 'changed'));
  }

  /** The same for deletions, in the last `most` lines that have one. */
  runsDeletingAt(path: string, most: number): IndexedRun[] {
    return this.runsOn(this.linesAbout([path], 'deleted').slice(-most));
  }

  /** Paths in the folder that the last `most` such lines name, newest first. They may be back by now. */
  deletedIn(folder: string, most: number): string[] {
    const { text } = this;
    return this.linesAbout([folder], 'deleted')
      .slice(-most)
      .reverse()
      .flatMap((end) => {
        const list = text.slice(text.indexOf('[', text.lastIndexOf('\n', end)), end + 1);
        return attempt<string[]>(MALFORMED, () => JSON.parse(Buffer.from(list, 'latin1').toString())) ?? [];
      })
      .flatMap((path) => (path.startsWith(MARKS.deleted) && isWithin(path.slice(1), folder) ? path.slice(1) : []));
  }

  /** Oldest first. */
  runsSince(time: number): IndexedRun[] {
    const lines: number[] = [];
    for (const { index, 1: its } of this.text.matchAll(/\n\S+ (\S+) /g)) if (Number(its) >= time) lines.push(index);
    return this.runsOn(lines);
  }

  /** The last place in each such line, in the order of the file. */
  private linesAbout(paths: readonly string[], kind: keyof typeof MARKS): number[] {
    const quoted = (path: string): string =>
      asBytes(JSON.stringify(MARKS[kind] + path)).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    const forms = new Set(paths.flatMap((path) => [quoted(path).slice(0, -1), ...ancestors(path).map(quoted)]));
    const pattern = new RegExp(`(?:${[...forms].join('|')}).*`, 'g');
    const places: number[] = [];
    while (pattern.test(this.text)) places.push(pattern.lastIndex - 1);
    return places;
  }

  /** Of a run's lines, the last holds. */
  private runsOn(places: readonly number[]): IndexedRun[] {
    const runs = new Map<string, IndexedRun>();
    const head = /\n(-?\d+) \S+ (\S+) /y;
    for (const place of places) {
      head.lastIndex = this.text.lastIndexOf('\n', place);
      const [, order, id] = head.exec(this.text) ?? [];
      if (id) runs.set(id, { id, order: Number(order) });
    }
    return [...runs.values()].sort(byOrder);
  }
}
