/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || folder === '/' || (path.startsWith(folder) && path[folder.length] === '/');
}

/** A path as a person would write it from `cwd`. */
export function shortPath(path: string, from: { cwd: string; home: string }): string {
  if (path === from.home && path !== '/') return '~';
  if (path === from.cwd) return path === '/' ? '/' : '.';
  if (from.cwd !== '/' && isWithin(path, from.cwd)) return path.slice(from.cwd.length + 1).replace(/^~/, './~');
  return from.home !== '/' && isWithin(path, from.home) ? `~${path.slice(from.home.length)}` : path;
}

/** The folders above `path`, nearest first. */
export function ancestors(path: string): string[] {
  const found: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) found.push(path.slice(0, end));
  return path === '/' ? found : [...found, '/'];
}

type Paths = Pick<ReadonlySet<string>, 'has' | 'size'>;

/** Whether one of `folders` lies above `path`. */
export function isUnder(path: string, folders: Paths): boolean {
  return folders.size > 0 && ancestors(path).some((folder) => folders.has(folder));
}

export const isAtOrUnder = (path: string, places: Paths): boolean => places.has(path) || isUnder(path, places);

const IN_THE_CLOUD =
  /\/(CloudStorage|Mobile Documents|Dropbox( \([^/]*\))?|OneDrive[^/]*|Google Drive|iCloud Drive[^/]*|Nextcloud|pCloudDrive)$/;

/** Reading what is in it may start a download. */
export const isCloudFolder = (folder: string): boolean => IN_THE_CLOUD.test(folder);

export const withHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home);

/** Whether a path of either list lies at or below one of the other. */
export function pathsOverlap(some: readonly string[], others: readonly string[]): boolean {
  const [mine, theirs] = [new Set(some), new Set(others)];
  return some.some((path) => isAtOrUnder(path, theirs)) || others.some((path) => isAtOrUnder(path, mine));
}
