// Files that make other programs run code, at a time when nobody is asked.
import { isWithin } from '../core/paths.ts';
import { names } from '../core/words.ts';
import { globMatcher } from '../effects/shell/glob.ts';
import type { World } from '../effects/world.ts';
import { canonicalPath } from './places.ts';

/** Names of files, or of folders with all in them, at any depth. */
const IN_A_PROJECT = names(`
  .git/hooks .git/config* .git/info/attributes .git/modules/*/hooks .git/modules/*/config .gitmodules .husky .githooks
  lefthook* .lefthook* .pre-commit-config.*
  .mcp.json .claude .agents .codex .gemini .cursor .opencode opencode.json* .pi .vscode .idea .zed .devcontainer .exrc .nvim.lua
  .envrc mise.toml .mise.toml .github/workflows .github/actions .gitlab-ci.yml .circleci
  package.json .npmrc .yarnrc* .pnpmfile.cjs node_modules/.bin .cargo/config* .venv/bin makefile gnumakefile justfile`).map(
  (glob) => ({ matcher: globMatcher(glob), depth: glob.split('/').length }),
);
const IN_HOME =
  /^\/\.([^/]*(rc|profile|env|login|aliases)|gitconfig|config\/.*|local\/bin\/.*)$|^\/(bin|library\/launchagents)\//;

/** A start-up file, a program's settings or a program, in the user's home folder. */
export const runsLaterFromHome = (path: string, { home }: World): boolean =>
  isWithin(path, home) && IN_HOME.test(canonicalPath(path.slice(home.length)));

export function runsLater(path: string, root: string, world: World): boolean {
  if (runsLaterFromHome(path, world)) return true;
  const parts = isWithin(path, root) ? canonicalPath(path.slice(root.length)).split('/') : [];
  return IN_A_PROJECT.some(({ matcher, depth }) =>
    parts.some((_, at) => matcher.test(parts.slice(at, at + depth).join('/'))),
  );
}
