// A database and its journal files are one thing: a commit may lie in a journal, and reach the database only later.

const JOURNAL_ENDINGS = ['-wal', '-shm', '-journal', '.wal'];
const WAL = { header: 32, frameHeader: 24, salts: [16, 24] } as const;

const databaseOf = (path: string): string =>
  path.slice(0, path.length - (JOURNAL_ENDINGS.find((ending) => path.endsWith(ending))?.length ?? 0));

/** SQLite makes it anew from the others, and each reader writes to it. */
export const isSharedMemory = (path: string): boolean => path.endsWith('-shm');

/** The files of the database that `path` belongs to, with the database first. Empty if it has no journal. */
export function databaseFiles(path: string, isFile: (path: string) => boolean): string[] {
  const database = databaseOf(path);
  const journals = JOURNAL_ENDINGS.map((ending) => database + ending).filter(isFile);
  return journals.length > 0 && isFile(database) ? [database, ...journals] : [];
}

/** What SQLite's database file holds once the commits in its write-ahead log have been moved into it. */
export function checkpointed(database: Buffer, log: Buffer): Buffer {
  if (log.length < WAL.header) return database;
  const pageBytes = log.readUInt32BE(8);
  const pages: [page: number, at: number][] = [];
  let [committed, size] = [0, database.length];
  for (let at = WAL.header; at + WAL.frameHeader + pageBytes <= log.length; at += WAL.frameHeader + pageBytes) {
    // A frame with other salts is left over from before the log started again.
    if (log.compare(log, ...WAL.salts, at + 8, at + 16) !== 0) break;
    pages.push([log.readUInt32BE(at), at + WAL.frameHeader]);
    const pagesAfterCommit = log.readUInt32BE(at + 4);
    if (pagesAfterCommit > 0) [committed, size] = [pages.length, pagesAfterCommit * pageBytes];
  }
  const result = Buffer.concat([database], Math.min(size, database.length + log.length));
  for (const [page, at] of pages.slice(0, committed))
    if (page > 0 && page * pageBytes <= result.length) log.copy(result, (page - 1) * pageBytes, at, at + pageBytes);
  return result;
}
