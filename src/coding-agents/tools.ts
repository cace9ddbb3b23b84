// The kinds of tool that agents have, from which each record builds its table of tools.
import { resolve } from 'node:path';
import { expandHome } from '../config/home.ts';
import { quote } from '../effects/shell/quote.ts';
import type { EditWork, ShellWork } from './agent.ts';
import { type Fields, text } from './fields.ts';

/** What a call with this input would do. */
export type ClientTool = (input: Fields, cwd: string) => ShellWork | EditWork | undefined;

const PATCHED_FILE = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.+?)\s*$/gm;

export const resolvedIn = (path: string, cwd: string): string =>
  /^~(\/|$)/.test(path) ? expandHome(path) : resolve(cwd, path);

export function shellWork(input: Fields, folder: string | undefined, more?: Partial<ShellWork>): ShellWork | undefined {
  const command = text(input.command);
  if (!command?.trim()) return undefined;
  const description = text(input.description);
  return { command, folder, folders: [], alwaysBash: false, description, isBackground: false, ...more };
}

/** A tool that changes one file, which the first of `keys` in its input names. */
export const fileTool =
  (verb: 'write' | 'edit' | 'delete', ...keys: string[]): ClientTool =>
  (input, cwd) => {
    const path = keys.map((key) => text(input[key])).find(Boolean);
    return path ? { verb, files: [{ path: resolvedIn(path, cwd), deletes: verb === 'delete' }] } : undefined;
  };

/** A tool that takes a patch in OpenAI's format. */
export const patchTool =
  (key: string): ClientTool =>
  (input, cwd) => {
    const files = [...(text(input[key]) ?? '').matchAll(PATCHED_FILE)].map(([, action, name = '']) => ({
      path: resolve(cwd, name),
      deletes: action === 'Delete File',
    }));
    return files.length > 0 ? { verb: 'patch', files } : undefined;
  };

/** Drift does not read PowerShell, so the command stands as the argument of a program whose effects are unknown. */
export function inPowerShell(work: ShellWork | undefined): ShellWork | undefined {
  return work && { ...work, command: `pwsh -Command ${quote(work.command)}` };
}
