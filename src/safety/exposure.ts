// What a command can show of the user's secrets, or of places outside a project. Its output may go to a model.
import { type Dirent, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { isWithin, shortPath, withHome } from '../core/paths.ts';
import { type Effects, type Exposure, type FileEffect, isChange, type ProgramCall } from '../effects/effects.ts';
import { exists, isDirectory, physicalPath, textIfSmall } from '../effects/files/locate.ts';
import { isSecretPath, isSecretVariable } from '../effects/files/secrets.ts';
import { affectsPrograms } from '../effects/shell/assign.ts';
import { expandGlob } from '../effects/shell/glob.ts';
import { isKnown } from '../effects/shell/value.ts';
import type { World } from '../effects/world.ts';
import { git } from '../runner/git.ts';
import { findProgram } from '../runner/probe.ts';

/** Why work that only reads needs the user's word. A `path` is as it is shown. */
export type Concern =
  /** `isUnnamed`: the work reaches the path without naming it. */
  | { kind: 'outside' | 'secret-file' | 'too-large' | 'secret-in-repository'; path: string; isUnnamed?: boolean }
  | { kind: 'unknown-input' | 'unnamed-files' | 'moved-program' | 'changed-variable'; name: string }
  | { kind: 'unknown-repository' | 'slow-repository' | 'unknown-folder' | 'unknown-values' | 'reads-secrets' }
  | { kind: 'environment' | 'git-internals' | 'network' | 'shell-state' };

export const MOST_ENTRIES = 50_000;
const GIT_TIMEOUT_MS = 1000;
const NOT_SEARCHED = /^(\.git|node_modules|\.venv|__pycache__)$/;

/** Not normalised: after a link, `..` leads elsewhere than it seems to. */
export function absolute(path: string, { cwd, home }: Pick<World, 'cwd' | 'home'>): string {
  const expanded = withHome(path, home);
  return isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`;
}

/** All below `folder`, nearest first. Links are named and not followed. */
export function* entriesBelow(
  folder: string,
  enters: (name: string) => boolean = (name) => !NOT_SEARCHED.test(name),
): Generator<{ path: string; entry: Dirent }> {
  const folders = [folder];
  for (const current of folders) {
    for (const entry of attempt(UNREACHABLE, () => readdirSync(current, { withFileTypes: true })) ?? []) {
      const path = join(current, entry.name);
      if (entry.isDirectory() && enters(entry.name)) folders.push(path);
      yield { path, entry };
    }
  }
}

/** A remote's address can have a token in it. */
function holdsCredentials(path: string): boolean {
  return path.endsWith('/.git/config') && /https?:\/\/[^/\s]+@|extraheader/i.test(textIfSmall(path) ?? '');
}

/** Why reading this path needs the user's word, if it does. */
export function pathConcern(path: string, root: string, world: World): Extract<Concern, { path: string }> | undefined {
  const real = physicalPath(path);
  if (!isWithin(real, root)) return { kind: 'outside', path: shortPath(real, world) };
  const isSecret =
    isSecretPath(path) || isSecretPath(real) || isWithin(real, world.driftHome) || holdsCredentials(real);
  return isSecret ? { kind: 'secret-file', path: shortPath(real, world) } : undefined;
}

/** An entry need not say of each value that it is a file, so every piece that could be one counts, as in `HEAD:.env`. */
function pathsNamedBy({ words, folder }: ProgramCall, { home }: World): string[] {
  if (folder === undefined) return [];
  const pieces = words.flatMap(({ text }) => [text, ...text.split(/[\s'"=:<>;|&(){},@]+/)]);
  return [...new Set(pieces.flatMap((piece) => [piece, piece.replace(/^-\w/, '')]))]
    .filter((word) => word && word !== '/dev/null')
    .map((word) => absolute(word, { cwd: folder, home }))
    .map((path) => (/[*?[\0]/.test(path) ? dirname(`${path.replace(/[*?[\0].*/s, '')}x`) : path))
    .filter((path) => exists(path) || /\/\.env$/.test(path))
    .concat(folder);
}

function fileConcern(file: FileEffect, root: string, world: World): Concern | undefined {
  const { path, link, glob, tree } = file;
  if (path === undefined) return { kind: 'unknown-input', name: file.program };
  const concern = pathConcern(path, root, world) ?? (link ? pathConcern(link, root, world) : undefined);
  if (concern || !isDirectory(path)) return concern;
  const matches = glob && !tree ? expandGlob(glob, path, MOST_ENTRIES) : undefined;
  if (matches)
    return matches
      .map((match) => fileConcern({ ...file, glob: undefined, path: `${path}/${match}` }, root, world))
      .find(Boolean);
  const reads = file.action === 'read';
  // A listing gives away names only, and says so itself if it follows links.
  if (!reads && !(tree && isChange(file) && file.program !== 'git')) return undefined;
  let seen = 0;
  for (const { path: inner, entry } of entriesBelow(physicalPath(path), (name) => name !== '.git')) {
    if (++seen > MOST_ENTRIES) return reads ? { kind: 'too-large', path: shortPath(path, world) } : undefined;
    const matters = reads
      ? entry.isSymbolicLink() || isSecretPath(inner)
      : entry.isSymbolicLink() && isDirectory(inner);
    const found =
      reads && entry.name === '.git'
        ? pathConcern(`${inner}/config`, '/', world)
        : matters && pathConcern(inner, root, world);
    if (found) return { ...found, isUnnamed: true };
  }
  return undefined;
}

async function repositoryConcern(folder: string | undefined): Promise<Concern | undefined> {
  if (folder === undefined) return { kind: 'unknown-repository' };
  const listings = await Promise.all([
    git(folder, ['ls-files', '-z', '--full-name', ':/'], GIT_TIMEOUT_MS),
    git(folder, ['log', '--all', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A'], GIT_TIMEOUT_MS),
  ]);
  if (listings.includes(undefined)) return { kind: 'slow-repository' };
  const secret = listings
    .join('\0')
    .split(/[\0\n]/)
    .find((path) => isSecretPath(`/${path}`));
  return secret ? { kind: 'secret-in-repository', path: basename(secret) } : undefined;
}

const ofKind = <Kind extends Exposure['kind']>({ exposes }: Effects, kind: Kind): Extract<Exposure, { kind: Kind }>[] =>
  exposes.filter((exposure): exposure is Extract<Exposure, { kind: Kind }> => exposure.kind === kind);

/** Undefined if the work can show nothing that is secret or lies outside `root`. */
export async function secretsConcern(effects: Effects, root: string, world: World): Promise<Concern | undefined> {
  const named = effects.programs.flatMap((call) => pathsNamedBy(call, world));
  const concern =
    effects.files.map((file) => fileConcern(file, root, world)).find(Boolean) ??
    named.map((path) => pathConcern(path, root, world)).find(Boolean);
  if (concern) return concern;
  if (ofKind(effects, 'unknown-folder').length > 0) return { kind: 'unknown-folder' };
  if (effects.readsSecrets) return { kind: 'reads-secrets' };
  if (ofKind(effects, 'environment').some(({ variable }) => variable === undefined || isSecretVariable(variable)))
    return { kind: 'environment' };
  if (ofKind(effects, 'unnamed-files').some(({ program }) => program === 'git')) return { kind: 'git-internals' };
  const folders = new Set(ofKind(effects, 'repository').map(({ folder }) => folder));
  return (await Promise.all([...folders].map(repositoryConcern))).find(Boolean);
}

const networkConcern = ({ network }: Effects): Concern | undefined => (network ? { kind: 'network' } : undefined);

/** Undefined if the work shows no secret, wherever it looks, and uses no network. */
export async function leakConcern(effects: Effects, world: World): Promise<Concern | undefined> {
  return networkConcern(effects) ?? secretsConcern(effects, '/', world);
}

/** In a shell that lasts, an earlier command can have changed what this one does, and this one what the next does. */
function shellConcern(effects: Effects, root: string, world: World): Concern | undefined {
  const { env } = world;
  const changed = Object.keys(env).find(
    (name) => affectsPrograms(name) && !/^(PATH|PS\d)$/.test(name) && env[name] !== process.env[name],
  );
  if (changed) return { kind: 'changed-variable', name: changed };
  const moved = effects.programs.find(({ program }) => findProgram(program, env.PATH ?? '') !== findProgram(program));
  if (moved) return { kind: 'moved-program', name: moved.program };
  if (ofKind(effects, 'shell-state').length > 0) return { kind: 'shell-state' };
  const [further] = ofKind(effects, 'unnamed-files');
  if (further) return { kind: 'unnamed-files', name: further.program };
  const isOpen = effects.programs.some(({ words }) =>
    words.some((word) => word.open || (!isKnown(word) && word.glob === undefined)),
  );
  if (isOpen || effects.lastFolder === undefined || ofKind(effects, 'environment').length > 0)
    return { kind: 'unknown-values' };
  return pathConcern(effects.lastFolder, root, world);
}

/** Undefined if a command in the chat's shell is what it seems, and names nothing that is secret or outside `root`. */
export async function commandConcern(effects: Effects, root: string, world: World): Promise<Concern | undefined> {
  return shellConcern(effects, root, world) ?? secretsConcern(effects, root, world);
}

/** Undefined if a read-only command can run there with nobody looking. */
export async function readerConcern(effects: Effects, root: string, world: World): Promise<Concern | undefined> {
  return networkConcern(effects) ?? commandConcern(effects, root, world);
}
