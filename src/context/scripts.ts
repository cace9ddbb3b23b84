import { statSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';

export interface ProjectScript {
  name: string;
  /** The command that runs it. Its body is never sent to a model. */
  command: string;
}

const LARGEST_FILE_BYTES = 300_000;
const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };

export function projectScripts(cwd: string, paths: readonly string[]): ProjectScript[] {
  const read = (name: string): string => {
    const stats = paths.includes(name) ? orUndefined(() => statSync(join(cwd, name))) : undefined;
    return (stats?.isFile() && stats.size < LARGEST_FILE_BYTES && orUndefined(() => readText(join(cwd, name)))) || '';
  };
  const targets = (file: string, runner: string): ProjectScript[] =>
    [...read(file).matchAll(/^([A-Za-z][\w-]*)[\w ]*:(?!=)/gm)].map(([, name = '']) => ({
      name,
      command: `${runner} ${name}`,
    }));
  const manager = Object.entries(LOCKFILES).find(([lockfile]) => paths.includes(lockfile))?.[1] ?? 'npm';
  const scripts = Object.keys(orUndefined(() => JSON.parse(read('package.json')).scripts) ?? {});
  return [
    ...scripts.map((name) => ({ name, command: `${manager} run ${name}` })),
    ...targets('Makefile', 'make'),
    ...targets('justfile', 'just'),
  ];
}
