// The kinds of work that go down the path, and the one function that gives the effects of each.
import { dirname } from 'node:path';
import { shortPath } from '../core/paths.ts';
import { analyse, startingShell } from './analyse.ts';
import { EffectCollector } from './collector.ts';
import { EDIT, type Effects } from './effects.ts';
import { exists, isDirectory } from './files/locate.ts';
import { literal, type Value } from './shell/value.ts';
import type { World } from './world.ts';

interface EditedFile {
  /** Absolute. */
  path: string;
  deletes?: boolean;
}

/** Work that Drift or a coding agent does without a shell. */
export type DirectWork =
  /** `verb` is what the history calls it: "edit", "write" or "patch". */
  | { kind: 'edit'; verb: string; files: readonly EditedFile[] }
  /** The paths are absolute. A tool that looks at no file, such as a question to the user, has none. */
  | { kind: 'read'; paths: readonly string[] }
  /** A call of an MCP server's tool. `host` is where a remote server is. */
  | { kind: 'tool'; server: string; tool: string; host?: string | undefined };

export type Work = { kind: 'shell'; steps: readonly string[] } | DirectWork;

export function effectsOf(work: Work, world: World): Effects {
  if (work.kind === 'shell') return analyse(work.steps, world);
  const collector = new EffectCollector(world, Number.POSITIVE_INFINITY);
  const shell = startingShell(world);
  const named = (path: string): Value => ({ ...literal(path), shown: shortPath(path, world) });
  switch (work.kind) {
    case 'edit':
      for (const { path, deletes } of work.files) {
        const by = { program: EDIT, shell };
        if (!deletes && !exists(dirname(path))) collector.file('create', named(dirname(path)), by, { folder: true });
        collector.file(deletes ? 'delete' : 'write', named(path), by);
      }
      break;
    case 'read':
      // In a folder, these tools pass over links and secret files.
      for (const path of work.paths)
        collector.file(isDirectory(path) ? 'list' : 'read', named(path), { program: 'the tool', shell });
      break;
    case 'tool': {
      collector.effects.opaque.push({ program: work.tool, folder: world.cwd, words: [] });
      collector.unknown({ kind: 'mcp-tool', server: work.server, host: work.host });
    }
  }
  return collector.effects;
}
