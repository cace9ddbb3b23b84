import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { attempt } from '../core/errors.ts';
import { startOfFile } from './start-of-file.ts';

export interface ProjectScript {
  name: string;
  /** The command that runs it. Its body is never sent to a model. */
  command: string;
}

const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };

export function projectScripts(cwd: string, paths: readonly string[]): ProjectScript[] {
  const read = (name: string): string => (paths.includes(name) ? startOfFile(join(cwd, name)) : '');
  const targets = (file: string, runner: string): ProjectScript[] =>
    [...read(file).matchAll(/^([A-Za-z][\w-]*)[\w ]*:(?!=)/gm)].map(([, name = '']) => ({
      name,
      command: `${runner} ${name}`,
    }));
  const manager = Object.entries(LOCKFILES).find(([lockfile]) => paths.includes(lockfile))?.[1] ?? 'npm';
  const scripts = Object.keys(attempt(['RangeError'], () => parse(read('package.json'))?.scripts) ?? {});
  return [
    ...scripts.filter((name) => /^[\w:.@/-]+$/.test(name)).map((name) => ({ name, command: `${manager} run ${name}` })),
    ...targets('Makefile', 'make'),
    ...targets('justfile', 'just'),
  ];
}
