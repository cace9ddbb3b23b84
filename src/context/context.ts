import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { nearbyPaths } from './folder.ts';
import { type GitFacts, gitFacts } from './git.ts';
import { type MachineFacts, machineFacts } from './machine.ts';
import { type Mention, mentionsIn, WEAK } from './mentions.ts';
import { meant, terms } from './relevance.ts';
import { projectScripts } from './scripts.ts';
import { type Field, shapeOf } from './shape.ts';

/** What the model is told. It holds names, and no file's values. */
export interface Context extends MachineFacts {
  cwd: string;
  /** Its branches are only those that the request seems to mean. */
  git: GitFacts | undefined;
  /** Real paths that the request seems to mean. */
  mentions: Mention[];
  /** The columns or keys of the data files among them. */
  shapes: string[];
  fields: Field[];
  /** The first names in the folder itself. */
  listing: string[];
  scripts: string[];
  /** The request names one of them. */
  namesScript: boolean;
  piped: string;
  /** For checking an answer. These two are not sent. */
  paths: string[];
  allScripts: string[];
}

const ABOUT_GIT =
  /\b(git|repo|branch|check\s?out|switch|merg|rebas|cherry|push|pull|commit|amend|diff|compare|(un)?stag|stash|status|state|(un)?track|uncommit|dirty|change[sd]|modified|revert|reset|discard|conflict|go (back )?to)/i;
const ABOUT_SCRIPTS = /\b(run|start|launch|scripts?|targets?|tasks?)\b/i;
const DESTINATION =
  /^(?:copy|move|put|save|back ?up|extract|unzip|zip|tar|compress|archive) .* (?:in)?to (\/\S*?)\/?[.?]?$/i;

const MOST_TABLES = 6;

/** "Total rainfall" names no file, but it means the table that has such a column. */
function tableWithColumn(request: string, paths: string[], cwd: string): Mention[] {
  const wanted = terms(request).filter((term) => !WEAK.has(term));
  const hasColumn = (path: string): boolean =>
    shapeOf(join(cwd, path))?.fields.some(({ name }) => terms(name).some((term) => wanted.includes(term))) ?? false;
  const tables = paths
    .filter((path) => /\.[ct]sv$/.test(path))
    .slice(0, MOST_TABLES)
    .filter(hasColumn);
  return tables.length === 1 ? [{ terms: [], paths: tables }] : [];
}

export async function gatherContext(request: string, cwd: string, piped: string): Promise<Context> {
  // git works while the folder is read.
  const asked = gitFacts(cwd, ABOUT_GIT.test(request));
  const paths = nearbyPaths(cwd);
  const scripts = projectScripts(cwd, paths);
  const named = meant(request, scripts, ({ name }) => name, 4);
  // A path that the request spells out needs no hint, and a list of its namesakes only misleads.
  const spelled = request
    .split(/[\s"'`,]+/)
    .map((word) => word.replace(/[.?]$/, ''))
    .filter((word) => /\w[./]\w|^~?\/\w/.test(word) && (/^[~/]/.test(word) || existsSync(join(cwd, word))));
  const described = spelled.reduce((rest, word) => rest.replace(word, ''), request);
  // An absolute path says where the work is, unless it is only where things are to go.
  const destination = DESTINATION.exec(request)?.[1];
  const isElsewhere = spelled.some((word) => word.startsWith('/') && word.replace(/\/$/, '') !== destination);
  const mentions = isElsewhere ? [] : mentionsIn(described, paths);
  if (mentions.length + spelled.length === 0 && !ABOUT_GIT.test(request))
    mentions.push(...tableWithColumn(request, paths, cwd));
  const shapes = [...spelled, ...mentions.flatMap((mention) => (mention.globs ? [] : mention.paths))]
    .flatMap((file) => [shapeOf(resolve(cwd, file)) ?? []].flat().map((shape) => ({ ...shape, file })))
    .slice(0, 2);
  const facts = {
    ...machineFacts(),
    cwd,
    mentions,
    shapes: shapes.map(({ file, text }) => `${basename(file)} has ${text}`),
    fields: shapes.flatMap(({ fields }) => fields),
    paths,
    allScripts: scripts.map(({ command }) => command),
    listing: paths.filter((path) => !/^\.|\/./.test(path)).slice(0, 30),
    scripts: (named.length === 0 && ABOUT_SCRIPTS.test(request) ? scripts.slice(0, 8) : named).map(
      ({ command }) => command,
    ),
    namesScript: named.length > 0,
    piped,
  };
  const git = await asked;
  const branches = meant(request, git?.branches ?? [], (branch) => branch, 4);
  return {
    ...facts,
    git: git && {
      ...git,
      branches: branches.length > 0 || !/branch/i.test(request) ? branches : git.branches.slice(0, 5),
    },
  };
}
