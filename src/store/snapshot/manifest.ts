// A manifest has one line for each folder. A folder whose stats are as they were keeps its line, unparsed: that is
// what makes a repeat snapshot cost little more than the walk.

import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { attempt, MALFORMED, UNREACHABLE } from '../../core/errors.ts';
import { childPath, childrenOf, statOf } from '../../core/file-names.ts';
import { replaceFile } from '../../core/files.ts';
import { groupBy } from '../../core/lists.ts';
import { objectPath, StoreWriter } from '../storage/objects.ts';
import type { Located } from './attributes.ts';
import { readAttributes } from './attributes.ts';
import { type FileState, kindOfMode, stateAt } from './file-state.ts';
import { FIELD, FIELDS, type Listing, type Survey } from './survey.ts';

/** By folder: `FOLDER <tab> SIGNATURE <tab> OBJECTS <tab> ROWS`, where the folder and the rows are JSON. */
export type Manifest = Map<string, Buffer>;

type Row = [
  name: string,
  mode: number,
  size: number,
  mtime: number,
  ctime: number,
  inode: number,
  uid: number,
  gid: number,
  links: number,
  content: string,
  object: number,
  offset: number,
  born?: number,
  attributes?: string | null,
  sparse?: 0 | 1,
];

const HEADER = 'drift manifest 1\n';
const [TAB, NEWLINE] = [9, 10];
/** Less than this is saved again faster than a cache of it is kept. */
const WORTH_CACHING = { files: 200, bytes: 1_000_000 };

export const cacheFolder = (): string => driftPath('cache', 'stat');
const cachePath = (origin: string): string =>
  `${cacheFolder()}/${createHash('sha256').update(`with attributes ${process.getuid?.()} ${origin}`).digest('hex').slice(0, 32)}`;

function head(line: Buffer): { signature: string; objects: string[]; rowsAt: number } {
  const signatureAt = line.indexOf(TAB) + 1;
  const rowsAt = line.indexOf(TAB, line.indexOf(TAB, signatureAt) + 1) + 1;
  const [signature = '', objects = ''] = line.toString('latin1', signatureAt, rowsAt).split('\t');
  return { signature, objects: objects ? objects.split(',') : [], rowsAt };
}

export function entriesIn(line: Buffer | undefined): Map<string, FileState> {
  if (!line) return new Map();
  const { objects, rowsAt } = head(line);
  const rows: Row[] = JSON.parse(line.toString('utf8', rowsAt));
  return new Map(
    rows.map(
      ([name, mode, size, mtime, ctime, inode, uid, gid, links, content, index, offset, born, attributes, sparse]) => {
        const object = objects[index];
        return [
          name,
          {
            mode,
            size,
            mtime,
            ctime,
            inode,
            uid,
            gid,
            links,
            born,
            attributes: attributes ?? undefined,
            sparse: sparse === 1 || undefined,
            content: content || undefined,
            saved: object ? { object, offset } : undefined,
          },
        ];
      },
    ),
  );
}

/** Looks paths up, and parses each folder's line once. */
export function statesIn(manifest: Manifest | undefined): (path: string) => FileState | undefined {
  const listings = new Map<string, Map<string, FileState>>();
  return (path) => {
    const folder = dirname(path);
    if (!listings.has(folder)) listings.set(folder, entriesIn(manifest?.get(folder)));
    return listings.get(folder)?.get(basename(path));
  };
}

function lineOf(folder: string, signature: string, entries: [string, FileState][]): Buffer {
  const objects = [...new Set(entries.flatMap(([, { saved }]) => saved?.object ?? []))];
  const indexOf = new Map(objects.map((object, index) => [object, index]));
  const rows = entries.map(
    ([
      name,
      { mode, size, mtime, ctime, inode, uid, gid, links, content, saved, born = 0, attributes = null, sparse },
    ]): Row => {
      return [
        name,
        mode,
        size,
        mtime,
        ctime,
        inode,
        uid,
        gid,
        links,
        content ?? '',
        indexOf.get(saved?.object ?? '') ?? -1,
        saved?.offset ?? 0,
        born,
        attributes,
        sparse ? 1 : 0,
      ];
    },
  );
  return Buffer.from(`${JSON.stringify(folder)}\t${signature}\t${objects.join(',')}\t${JSON.stringify(rows)}\n`);
}

export function objectsIn(manifest: Manifest | undefined): string[] {
  return [...(manifest?.values() ?? [])].flatMap((line) => head(line).objects);
}

/** Undefined if it is missing or damaged. */
export function readManifest(path: string): Manifest | undefined {
  const bytes = attempt(UNREACHABLE, () => readFileSync(path));
  if (bytes?.toString('latin1', 0, HEADER.length) !== HEADER || bytes.at(-1) !== NEWLINE) return undefined;
  return attempt(MALFORMED, () => {
    const manifest: Manifest = new Map();
    for (let start = HEADER.length; start < bytes.length; ) {
      const line = bytes.subarray(start, bytes.indexOf(NEWLINE, start) + 1);
      manifest.set(JSON.parse(line.toString('utf8', 0, line.indexOf(TAB))), line);
      start += line.length;
    }
    return manifest;
  });
}

export function writeManifest(path: string, lines: Iterable<Buffer>, flush: boolean): void {
  replaceFile(path, Buffer.concat([Buffer.from(HEADER), ...lines]), { flush });
}

function byOrigin(survey: Survey): Map<string, [string, Listing][]> {
  const groups = groupBy(survey.listings, ([, { origin }]) => origin);
  for (const [origin, group] of groups) {
    const total = (amount: (listing: Listing) => number): number =>
      group.reduce((sum, [, listing]) => sum + amount(listing), 0);
    if (total(({ names }) => names.length) < WORTH_CACHING.files && total(({ bytes }) => bytes) < WORTH_CACHING.bytes)
      groups.delete(origin);
  }
  return groups;
}

/** Entries to reuse where the stats are the same. */
export interface ReusableEntries {
  manifest: Manifest;
  /** The objects that nothing has touched since the manifest was written. No other copy is trusted. */
  sound: Set<string>;
}

export function readReusable(path: string): ReusableEntries | undefined {
  const manifest = readManifest(path);
  if (!manifest) return undefined;
  const written = statOf(path)?.ctimeMs ?? 0;
  const isSound = (object: string): boolean =>
    (statSync(objectPath(object), { throwIfNoEntry: false })?.ctimeMs ?? Number.POSITIVE_INFINITY) <= written;
  return { manifest, sound: new Set([...new Set(objectsIn(manifest))].filter(isSound)) };
}

export function reusableFromCache(survey: Survey): ReusableEntries {
  const caches = [...byOrigin(survey).keys()].flatMap((origin) => readReusable(cachePath(origin)) ?? []);
  return {
    manifest: new Map(caches.flatMap(({ manifest }) => [...manifest])),
    sound: new Set(caches.flatMap(({ sound }) => [...sound])),
  };
}

export function cachedObjects(): string[] {
  const caches = childrenOf(cacheFolder()).map((name) => `${cacheFolder()}/${name}`);
  return [...new Set(caches.flatMap((path) => objectsIn(readManifest(path))))];
}

export function updateCache(survey: Survey, manifest: Manifest): void {
  for (const [origin, group] of byOrigin(survey))
    writeManifest(
      cachePath(origin),
      group.flatMap(([folder]) => manifest.get(folder) ?? []),
      false,
    );
}

/** A write in the same tick of the file system's clock would leave the stats as they are. */
function isTooNew(ctime: number, startedAt: number): boolean {
  return ctime > startedAt - (ctime % 1000 === 0 ? 2000 : 20);
}

function isUnchanged(entry: FileState, stats: Float64Array, at: number): boolean {
  const field = (index: number): number => stats[at + index] as number;
  const sameTimes =
    Math.abs(entry.ctime - field(FIELD.ctime)) < 0.002 && Math.abs(entry.mtime / 1000 - field(FIELD.mtime)) < 0.002;
  return (
    sameTimes &&
    entry.inode === field(FIELD.inode) &&
    entry.size === field(FIELD.size) &&
    entry.mode === field(FIELD.mode)
  );
}

export interface CaptureOptions {
  known: ReusableEntries;
  /** Stop saving content, and only describe files, once this much has been read. */
  mostBytes: number;
  /** By the clock that sets the times of files. */
  startedAt: number;
  /** Files whose stats prove nothing. */
  reread: readonly string[];
  /** A file that was only described before the run, and is as it was, needs no copy after it either. */
  isAfterRun?: boolean;
  onBytes?(amount: number): void;
}

/** Saves what the survey found, and returns its manifest. */
export function capture(survey: Survey, options: CaptureOptions): Manifest {
  const { known, mostBytes, startedAt, isAfterRun, onBytes } = options;
  const [reread, rereadFolders] = [new Set(options.reread), new Set(options.reread.map(dirname))];
  const read: Located[] = [];
  const writer = new StoreWriter(onBytes);
  const isSound = (object: string): boolean => known.sound.has(object);
  const manifest: Manifest = new Map();
  const fresh: { folder: string; signature: string; entries: [string, FileState][] }[] = [];
  let room = mostBytes;

  for (const [folder, { names, stats, bytes }] of survey.listings) {
    let signature = createHash('sha1').update(names.join('/')).update(stats).digest('base64');
    const line = known.manifest.get(folder);
    const earlier = line && head(line);
    if (line && earlier?.signature === signature && earlier.objects.every(isSound) && !rereadFolders.has(folder)) {
      manifest.set(folder, line);
      onBytes?.(bytes);
      continue;
    }
    const reusable = attempt(MALFORMED, () => entriesIn(line));
    const entries = names.flatMap((name, index): [string, FileState][] => {
      const [path, at, old] = [childPath(folder, name), index * FIELDS, reusable?.get(name)];
      const size = stats[at + FIELD.size] as number;
      const isFile = kindOfMode(stats[at + FIELD.mode] as number) === 'file';
      const isKept = !isFile || (old?.saved ? isSound(old.saved.object) : old?.size === 0 && old.content);
      if (old && isKept && isUnchanged(old, stats, at) && !reread.has(path)) return [[name, old]];
      const isStillUncopied =
        isAfterRun &&
        old &&
        !old.content &&
        old.size === size &&
        old.inode === stats[at + FIELD.inode] &&
        Math.abs(old.mtime / 1000 - (stats[at + FIELD.mtime] as number)) < 0.002;
      const saves = isFile && size <= room && !survey.uncopied.has(path) && !isStillUncopied;
      if (saves) room -= size;
      const entry = (saves ? writer.save(path) : undefined) ?? stateAt(path);
      if (entry) read.push([path, entry]);
      if (entry && (isTooNew(entry.ctime, startedAt) || reread.has(path))) entry.ctime = 0;
      if (!entry || entry.ctime === 0 || (isFile && !entry.content)) signature = '';
      return entry ? [[name, entry]] : [];
    });
    fresh.push({ folder, signature, entries });
  }
  writer.close();
  readAttributes(read);
  for (const { folder, signature, entries } of fresh) manifest.set(folder, lineOf(folder, signature, entries));
  return manifest;
}
