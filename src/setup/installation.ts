// Drift's own copy of itself in its folder, which no change of Node version or checkout can take away.
import { existsSync, readdirSync, readlinkSync, realpathSync, rmdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import fs from 'fs-extra';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import type { Settings } from '../config/schema.ts';
import { attempt, MISSING, UNREACHABLE } from '../core/errors.ts';
import { makePrivateFolder, readText, replaceFile } from '../core/files.ts';
import { quote } from '../effects/shell/quote.ts';
import type { ShellName } from '../effects/world.ts';
import type { Grammar } from './grammar.ts';
import { manPage } from './man-page.ts';
import { completionScript } from './shell/completions.ts';
import { SHELL_NAMES, widgetScript } from './shell/widget-script.ts';

const PROGRAM_PARTS = [
  'app',
  'completions',
  'run',
  'pending',
  'locks',
  ...SHELL_NAMES.map((shell) => `drift.${shell}`),
];
const DATA_PARTS = [
  'choice.json',
  'history.jsonl',
  'sequence',
  'corrections.json',
  'projects.json',
  'chats',
  'snapshots',
  'running',
  'objects',
  'models',
  'engine',
  'cache',
];

const launcherPath = (): string => driftPath('bin', 'drift');
const linkPath = (): string => join(homedir(), '.local/bin/drift');
export const scriptPath = (shell: string): string => driftPath(`drift.${shell}`);
export const keyNotesFolder = (): string => driftPath('cache', 'keys');

export const isNpmCopy = (): boolean => __dirname.includes('/node_modules/');

/** This file in the installed copy names npm's copy, if it was made from that. */
const ORIGIN = 'origin';

function launcher(): string {
  const origin = readText(driftPath('app', ORIGIN));
  const handOver = origin
    ? `# An upgrade with npm changes only npm's copy, which may come later on the PATH.
origin=${quote(origin)}
case \${1-} in setup | uninstall) [ -f "$origin" ] && app=$origin ;; esac
`
    : '';
  return `#!/bin/sh
# Starts Drift with the Node that installed it, or if that is gone, with any other of version 20 or later.
DRIFT_NODE_OPTIONS=\${NODE_OPTIONS-}
export DRIFT_NODE_OPTIONS
unset NODE_OPTIONS
app=${quote(driftPath('app', 'drift.cjs'))}
${handOver}node=${quote(process.execPath)}
[ -x "$node" ] && exec "$node" "$app" "$@"
for node in "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node "\${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node; do
  "$node" -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null && exec "$node" "$app" "$@"
done
echo 'drift: No Node of version 20 or later was found. Install one, then run: drift setup' >&2
exit 1
`;
}

export function isInstalled(): boolean {
  return existsSync(launcherPath());
}

/** What starts Drift from another program: its installed copy, or else this one. */
export function programWords(): string[] {
  return isInstalled() ? [launcherPath()] : [process.execPath, join(__dirname, 'drift.cjs')];
}

export function installedScript(shell: ShellName, settings: Settings, verbs: readonly Grammar[]): string {
  return widgetScript(
    shell,
    {
      program: [launcherPath()],
      app: driftPath('app'),
      onPath: dirname(launcherPath()),
      completionsIn: driftPath('completions'),
    },
    settings,
    verbs,
  );
}

function writeShellFiles(settings: Settings, verbs: readonly Grammar[]): void {
  makePrivateFolder(keyNotesFolder());
  for (const shell of SHELL_NAMES) {
    replaceFile(scriptPath(shell), installedScript(shell, settings, verbs));
    replaceFile(driftPath('completions', `drift.${shell}`), completionScript(shell, verbs));
  }
}

/** After a change of settings. The shell files and the hooks must start the Drift that wrote them, so that is installed too. */
export function refreshShellFiles(settings: Settings, verbs: readonly Grammar[]): void {
  if (isInstalled()) install(settings, verbs);
}

export function install(settings: Settings, verbs: readonly Grammar[]): void {
  ensureDriftHome();
  const app = driftPath('app');
  if (attempt(MISSING, () => realpathSync(app)) !== realpathSync(__dirname)) {
    fs.emptyDirSync(`${app}.new`);
    fs.copySync(__dirname, `${app}.new`);
    if (isNpmCopy()) replaceFile(join(`${app}.new`, ORIGIN), join(__dirname, 'drift.cjs'));
    fs.moveSync(`${app}.new`, app, { overwrite: true });
  }
  replaceFile(launcherPath(), launcher(), { mode: 0o700 });
  // man looks in share/man beside each bin folder on the PATH.
  replaceFile(driftPath('share/man/man1/drift.1'), manPage(verbs));
  writeShellFiles(settings, verbs);
  // For scripts, which read no rc file. A program of that name that is there already stays.
  attempt([...UNREACHABLE, 'EEXIST'], () => {
    fs.ensureDirSync(dirname(linkPath()));
    symlinkSync(launcherPath(), linkPath());
  });
}

const removeIfEmpty = (folder: string): void =>
  attempt([...UNREACHABLE, 'ENOTEMPTY', 'EEXIST', 'EBUSY'], () => rmdirSync(folder));

export function removeProgram(): void {
  if (attempt([...UNREACHABLE, 'EINVAL'], () => readlinkSync(linkPath())) === launcherPath()) fs.removeSync(linkPath());
  for (const folder of [dirname(linkPath()), dirname(dirname(linkPath()))]) removeIfEmpty(folder);
  // DRIFT_HOME may name a folder that holds other things too, so only Drift's own files go.
  for (const file of [launcherPath(), driftPath('share/man/man1/drift.1')]) fs.removeSync(file);
  for (const folder of ['share/man/man1', 'share/man', 'share', 'bin']) removeIfEmpty(driftPath(folder));
  for (const part of PROGRAM_PARTS) fs.removeSync(driftPath(part));
}

/** Removes only what Drift made. Returns the names that stay: settings, skills, agents and all else that the user wrote. */
export function removeData(): string[] {
  for (const part of DATA_PARTS) fs.removeSync(driftPath(part));
  for (const folder of ['programs', 'recipes', 'skills', 'agents', '']) removeIfEmpty(driftPath(folder));
  return attempt(MISSING, () => readdirSync(driftPath()).sort()) ?? [];
}
