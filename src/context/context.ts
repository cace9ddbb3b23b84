import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { nearbyPaths } from './folder.ts';
import { type GitFacts, gitFacts } from './git.ts';
import { type MachineFacts, machineFacts } from './machine.ts';
import { meant } from './relevance.ts';
import { projectScripts } from './scripts.ts';
import { shapeOf } from './shape.ts';

/** What the model is told. It holds names, and no file's values. */
export interface Context extends MachineFacts {
  cwd: string;
  /** Its branches are only those that the request seems to mean. */
  git: GitFacts | undefined;
  /** Real paths that the request seems to mean. */
  files: string[];
  /** The columns or keys of the data files among them. */
  shapes: string[];
  /** The first names in the folder itself. */
  listing: string[];
  scripts: string[];
  piped: string;
  /** For checking an answer. These two are not sent. */
  paths: string[];
  allScripts: string[];
}

const ABOUT_GIT =
  /\b(git|repo|branch|check\s?out|switch|merg|rebas|cherry|push|pull|commit|amend|diff|compare|(un)?stag|stash|status|state|(un)?track|uncommit|dirty|change[sd]|modified|revert|reset|discard|conflict|go (back )?to)/i;
const ABOUT_SCRIPTS = /\b(run|start|launch|scripts?|targets?|tasks?)\b/i;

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
  const files = spelled.some((word) => /^[~/]/.test(word))
    ? []
    : meant(
        spelled.reduce((rest, word) => rest.replace(word, ''), request),
        paths,
        basename,
        4,
      );
  const facts = {
    ...machineFacts(),
    cwd,
    files,
    shapes: [...spelled, ...files]
      .slice(0, 2)
      .flatMap((file) => [shapeOf(resolve(cwd, file)) ?? []].flat().map((shape) => `${basename(file)} has ${shape}`)),
    paths,
    allScripts: scripts.map(({ command }) => command),
    listing: paths.filter((path) => !/^\.|\/./.test(path)).slice(0, 30),
    scripts: (named.length === 0 && ABOUT_SCRIPTS.test(request) ? scripts.slice(0, 8) : named).map(
      ({ command }) => command,
    ),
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
