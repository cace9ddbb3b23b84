// Where skills and sub-agents are kept, and the bounded search for their files.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, UNREACHABLE } from '../../core/errors.ts';
import { ancestors, isWithin } from '../../core/paths.ts';
import { isDirectory, physicalPath } from '../../effects/files/locate.ts';
import type { World } from '../../effects/world.ts';

export type ExtensionKind = 'skills' | 'agents';

const SHARED_FOLDERS = { skills: ['.agents', '.claude'], agents: ['.claude'] };
const DEEPEST = 5;
const MOST_FOLDERS = 2000;

function filesIn(places: readonly string[], kind: ExtensionKind): string[] {
  const found: string[] = [];
  const seen = new Set<string>();
  const visit = (folder: string, depth: number): void => {
    const real = physicalPath(folder);
    if (depth > DEEPEST || seen.has(real) || seen.size >= MOST_FOLDERS) return;
    seen.add(real);
    const names = (attempt(UNREACHABLE, () => readdirSync(folder)) ?? [])
      .filter((name) => !/^(\.|node_modules$)/.test(name))
      .sort();
    const own = names.filter((name) => (kind === 'skills' ? /^skill\.md$/i : /^(?!readme\.).*\.md$/i).test(name));
    found.push(...own.map((name) => join(folder, name)));
    // What lies below a skill is its own material.
    if (kind === 'skills' && own.length > 0) return;
    for (const name of names) if (isDirectory(join(folder, name))) visit(join(folder, name), depth + 1);
  };
  for (const place of places) visit(place, 0);
  return found;
}

export function usersFiles(kind: ExtensionKind, { home, driftHome }: World): string[] {
  return filesIn([join(driftHome, kind), ...SHARED_FOLDERS[kind].map((name) => join(home, name, kind))], kind);
}

/** From the working directory up to the project's top. */
export function projectsFiles(kind: ExtensionKind, root: string, { cwd, home }: World): string[] {
  const levels = [cwd, ...ancestors(cwd)].filter((folder) => isWithin(folder, root) && folder !== home);
  return filesIn(
    levels.flatMap((level) => SHARED_FOLDERS[kind].map((name) => join(level, name, kind))),
    kind,
  );
}
