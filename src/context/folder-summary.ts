// A short account of a folder: names, headings and keys, and no values. It does not depend on the request, so an
// engine can keep it between requests, or read it ahead.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { expandHome } from '../config/home.ts';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { shortPath } from '../core/paths.ts';
import { clipped } from '../core/words.ts';
import { isTable, shapeOf } from './data-schema.ts';
import { nearbyPaths } from './folder.ts';
import { type GitFacts, gitFacts } from './git.ts';
import { isSafeInPrompt, listingOf, type NameListing, shownName } from './listing.ts';
import { type MachineFacts, machineFacts } from './machine.ts';
import { projectScripts } from './scripts.ts';
import { startOfFile } from './start-of-file.ts';

/** A real folder, or one that a lesson in tuning/ makes up. Its functions take a path as a request would spell it. */
interface Folder extends MachineFacts {
  cwd: string;
  /** All that was seen near the folder. The listing names a part of it. */
  paths: string[];
  git: GitFacts | undefined;
  /** The commands that run the project's scripts. */
  scripts: string[];
  /** Undefined if there is no such path. */
  isFolder(path: string): boolean | undefined;
  startOf(path: string): string;
}

export interface FolderSummary extends Folder {
  listing: NameListing;
  /** Columns or keys, by path. */
  shapes: Map<string, string>;
}

const [MOST_BRANCHES, MOST_TAGS, MOST_SCRIPTS] = [8, 3, 12];
const [MOST_SHAPES, MOST_FILES_READ] = [5, 12];
const LONGEST_LINE = 320;
/** Tools write these, and people seldom ask what is in them. */
const GENERATED = /(^|\/)(\.|.*-lock\.json$|[jt]sconfig)/;

function shapesAmong(paths: string[], startOf: Folder['startOf']): Map<string, string> {
  const tables = paths.filter((path) => isTable(path) && !GENERATED.test(path)).slice(0, MOST_FILES_READ);
  const shapes = new Map<string, string>();
  for (const path of tables) {
    const shape = shapes.size < MOST_SHAPES ? shapeOf(path, startOf) : undefined;
    if (shape && ![...shapes.values()].includes(shape)) shapes.set(path, shape);
  }
  return shapes;
}

/** @public The lessons in tuning/ use it too. */
export function summaryOf(folder: Folder): FolderSummary {
  const listing = listingOf(folder.paths);
  return { ...folder, listing, shapes: shapesAmong(listing.shown, folder.startOf) };
}

export async function readFolderSummary(cwd: string): Promise<FolderSummary> {
  // git works while the folder is read.
  const git = gitFacts(cwd);
  const paths = nearbyPaths(cwd);
  const placeOf = (path: string): string => (/^~(\/|$)/.test(path) ? expandHome(path) : resolve(cwd, path));
  const summary = summaryOf({
    ...machineFacts(),
    cwd,
    paths,
    git: undefined,
    scripts: projectScripts(cwd, paths).map(({ command }) => command),
    isFolder: (path) => attempt(UNREACHABLE, () => statSync(placeOf(path)).isDirectory()),
    startOf: (path) => startOfFile(placeOf(path)),
  });
  return { ...summary, git: await git };
}

function gitLine({ branch, state, branches, tags }: GitFacts): string {
  const named = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`${label}: ${names.join(', ')}`] : [];
  return [
    `Git: ${[branch ? `on branch ${branch}` : 'detached HEAD', ...state].join(', ')}`,
    ...named(
      'branches',
      branches
        .filter((other) => other !== branch)
        .slice(0, MOST_BRANCHES)
        .sort(),
    ),
    ...named('tags', tags.slice(0, MOST_TAGS).sort()),
  ].join('; ');
}

/** Without `withShapes` it holds nothing that was read from a table. */
export function folderSummaryText(
  { cwd, tools, system, listing, git, scripts, shapes }: FolderSummary,
  withShapes: boolean,
): string {
  const lines = [
    `@ ${shortPath(cwd, { cwd: '/', home: homedir() })}`,
    ...(tools === 'GNU' ? [] : [`Tools: ${tools} (${system})`]),
    `Files: ${listing.text}`,
    ...(git ? [clipped(gitLine(git), LONGEST_LINE)] : []),
    ...(scripts.length > 0 ? [clipped(`Scripts: ${scripts.slice(0, MOST_SCRIPTS).join(', ')}`, LONGEST_LINE)] : []),
    ...[...(withShapes ? shapes : [])].map(([path, shape]) => `${shownName(path)} has ${shape}`),
  ];
  return lines.filter(isSafeInPrompt).join('\n');
}
