import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { readText } from '../core/files.ts';

/** The path that one of git's own small files holds. */
function pathIn(file: string): string | undefined {
  const line = attempt(UNREACHABLE, () => readText(file))?.trim();
  return line ? resolve(dirname(file), line.replace(/^gitdir: /, '')) : undefined;
}

/** The other worktrees of the repository around `folder`. git's files are read, because a hook cannot afford to start git. */
export function otherWorktrees(folder: string): string[] {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return folder === '/' ? [] : otherWorktrees(dirname(folder));
  const own = (statSync(dotGit).isFile() && pathIn(dotGit)) || dotGit;
  const common = pathIn(join(own, 'commondir')) ?? own;
  const linked = (attempt(UNREACHABLE, () => readdirSync(join(common, 'worktrees'))) ?? []).flatMap(
    (name) => pathIn(join(common, 'worktrees', name, 'gitdir')) ?? [],
  );
  return [common, ...linked].filter((path) => basename(path) === '.git' && path !== dotGit).map(dirname);
}
