// What git itself says about the repository that a call works in. Each question is asked once for a command.
import { type GitPlace, type GitSetting, gitSync, readGitSettings } from '../../../runner/git.ts';
import type { Call } from '../../calls/call.ts';
import { isDirectory } from '../../files/locate.ts';

const POINTS_GIT = /^(GIT_(CONFIG|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|CEILING|DISCOVERY)|XDG_CONFIG_HOME)/;

function placeOf({ collector: { world } }: Call, cwd: string, options: readonly string[]): GitPlace {
  const pointers = Object.entries(world.env).filter(([name]) => POINTS_GIT.test(name));
  return { cwd, options, env: { ...Object.fromEntries(pointers), HOME: world.home, PATH: process.env.PATH } };
}

/** Undefined if they cannot be read. A folder that is not there has none. */
export function settingsAt(call: Call, cwd: string, options: readonly string[] = []): GitSetting[] | undefined {
  return call.collector.once(['git settings', cwd, ...options], () =>
    isDirectory(cwd) ? readGitSettings(placeOf(call, cwd, options)) : [],
  );
}

/** Such a clone fetches the objects that it lacks, when a command needs them. */
export const isPartialClone = (settings: readonly GitSetting[] = []): boolean =>
  settings.some(({ key }) => /^(extensions\.partialclone|remote\..*\.(promisor|partialclonefilter))$/.test(key));

export function outputAt(call: Call, cwd: string, options: readonly string[], args: string[]): string | undefined {
  return call.collector.once(['git', cwd, ...options, ...args], () => gitSync(placeOf(call, cwd, options), args));
}
