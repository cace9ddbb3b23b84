// Doctor's checks. Each says what it found and, if that is wrong, what mends it.
import { chmodSync, existsSync, readdirSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { driftPath } from '../config/home.ts';
import type { Settings } from '../config/schema.ts';
import { loadSettings, unknownKeyNotices } from '../config/settings.ts';
import { attempt, DriftError, errorMessage, UNREACHABLE } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { shortPath } from '../core/paths.ts';
import type { Reporter } from '../core/reporter.ts';
import { byteSize, count, listed } from '../core/words.ts';
import { analyse } from '../effects/analyse.ts';
import { currentWorld } from '../effects/world.ts';
import { manualFor } from '../manual/manual.ts';
import { connectIfReady, describeModel } from '../model/selection/connect.ts';
import { strongerProfile } from '../model/selection/profiles.ts';
import { findUpgrades, upgradeAdvice } from '../model/selection/upgrades.ts';
import { unreadRecipes } from '../planner/recipes.ts';
import { rehearse } from '../preview/rehearsal/rehearse.ts';
import { Catalog } from '../programs/catalog.ts';
import { findProgram } from '../runner/probe.ts';
import { shortId } from '../store/history/history.ts';
import { snapshotIds } from '../store/runs/record.ts';
import { findDamage } from '../store/storage/damage.ts';
import { usingStore } from '../store/storage/objects.ts';
import { prune, storeBytes, storeLimitsOf } from '../store/storage/prune.ts';
import { type Diagnosis, ok, warn } from './diagnosis.ts';
import type { Grammar } from './grammar.ts';
import { diagnoseGuard, type GuardState, guardStates } from './guard-status.ts';
import { install, installedScript, isInstalled, scriptPath } from './installation.ts';
import { hasBlock, rcFiles } from './shell/rc-file.ts';
import { SHELL_NAMES } from './shell/widget-script.ts';

export interface CheckContext {
  settings: Settings;
  reporter: Reporter;
  /** Says what a slow check is waiting for. */
  announce(text: string): void;
  verbs: readonly Grammar[];
  /** Asks for the key to be pressed. Undefined without a terminal. */
  awaitKey: ((key: string) => Promise<boolean>) | undefined;
}

function node(): Diagnosis {
  if (Number.parseInt(process.versions.node, 10) < 20)
    return { status: 'fail', detail: `Node ${process.version} is too old.`, mend: 'Install Node 20 or later.' };
  return findProgram('bash')
    ? ok(`${process.version} on ${process.platform} ${process.arch}`)
    : { status: 'fail', detail: 'bash is not on the PATH.', mend: 'Install bash.' };
}

function settingsFile(): Diagnosis {
  loadSettings();
  const unread = unreadRecipes();
  if (unread.length > 0)
    return warn(`Your recipes at ${listed(unread)} are not used.`, 'Put one tab between the request and the command.');
  const faults = new Catalog(driftPath()).faults();
  if (faults.length > 0) return warn(faults.join(' '), 'Correct that. Until then, Drift does not use the entry.');
  const notices = unknownKeyNotices();
  return notices.length > 0
    ? warn(notices.join(' '), 'Correct it with `drift config edit`.')
    : ok(existsSync(driftPath('config.json')) ? 'config.json is valid' : 'the defaults');
}

async function model({ settings, reporter, announce }: CheckContext): Promise<Diagnosis> {
  const found = await connectIfReady(settings, reporter);
  const advice = strongerProfile(settings) ? undefined : upgradeAdvice(await findUpgrades(settings, found));
  if (!found) {
    const mend = ['Run `drift setup`, or start Ollama.', advice].filter(Boolean).join(' ');
    return { status: 'fail', detail: 'No model is set up.', mend };
  }
  announce(
    `Asking ${found.name}${found.remoteHost ? ` at ${found.remoteHost}` : ', which may have to be loaded first'}…`,
  );
  const started = Date.now();
  const { text } = await found.chat({
    messages: [{ role: 'user', content: 'Reply with the command that lists files.' }],
    maxTokens: 16,
    temperature: 0,
    topP: 1,
  });
  const detail = `${describeModel(found)}${found.remoteHost ? ' (remote)' : ''}`;
  return text.trim()
    ? ok(`${detail} answered in ${((Date.now() - started) / 1000).toFixed(1)} s${advice ? `. ${advice}` : ''}`)
    : warn(`${detail} gave an empty answer.`, 'Choose another with `drift models`.');
}

async function hook({ settings, verbs }: CheckContext): Promise<Diagnosis> {
  const [loaded, taken] = process.env.DRIFT_HOOK?.split(' taken:') ?? [];
  if (loaded === 'bash unhooked')
    return warn(
      'PROMPT_COMMAND is read-only here, so a run is recorded only as the next line starts, and without its exit code.',
      'Load Drift before the line that makes it read-only.',
    );
  const shell = SHELL_NAMES.find((name) => name === (loaded ?? basename(process.env.SHELL ?? '')));
  const inRc = shell !== undefined && (await rcFiles(shell)).some(hasBlock);
  if (!shell || (!loaded && !inRc)) return warn('Drift is not set up in your shell.', 'Run `drift setup`.');
  if (inRc && !isInstalled())
    return warn("Your shell's start-up file loads Drift, but Drift's files are gone.", 'Run `drift setup`.');
  if (inRc && readText(scriptPath(shell)) !== installedScript(shell, settings, verbs)) {
    return warn('The shell files are out of date.', 'Run `drift setup`.', () => install(settings, verbs));
  }
  if (!loaded)
    return warn(
      `Drift is set up for ${shell}, but this shell has not loaded it.`,
      'Open a new terminal. For another shell, run `drift setup SHELL` first.',
    );
  const name = /@|nul|space/.test(taken ?? '') ? settings.key : settings.second_key;
  return taken
    ? warn(
        `You have bound ${name} yourself, so Drift left it alone.`,
        'Use the other key, or choose one with `drift config set key KEY`.',
      )
    : ok(`loaded in ${shell}`);
}

async function key({ settings, awaitKey }: CheckContext): Promise<Diagnosis> {
  if (!awaitKey || settings.key === 'none') return ok('not tried');
  if (await awaitKey(settings.key)) return ok(`${settings.key} arrives`);
  return warn(
    `${settings.key} did not arrive. If you did press it, the system, the terminal or tmux is taking it.`,
    `Use ${settings.second_key}, or choose a key with \`drift config set key KEY\`.`,
  );
}

async function rehearsal({ settings }: CheckContext): Promise<Diagnosis> {
  if (!settings.rehearse) return ok('turned off');
  if (process.platform !== 'linux') return ok('not on this system; previews come from reading the command');
  const world = currentWorld();
  if ((await rehearse(['true'], analyse(['true'], world), world))?.trial?.exitCode === 0) return ok('works');
  return warn(
    'Drift cannot try commands on a throw-away copy here, so it cannot preview what an unknown script does. All else works.',
    findProgram('bwrap')
      ? 'It needs unprivileged user namespaces, which this system restricts.'
      : 'Install bubblewrap.',
  );
}

function manuals(): Diagnosis {
  const missing = ['ls', 'find', 'grep'].filter((program) => !manualFor(program));
  return missing.length === 0
    ? ok('found')
    : warn(
        `There is no man page for ${listed(missing)}, so their flags cannot be checked or explained.`,
        'Install the man pages; on a minimised Ubuntu, run `unminimize`.',
      );
}

async function store({ settings }: CheckContext): Promise<Diagnosis> {
  const [snapshots, bytes, limits] = [snapshotIds(), storeBytes(), storeLimitsOf(settings)];
  const { records = [], copies = [], inCache } = snapshots.length + bytes > 0 ? await usingStore(findDamage) : {};
  const paths = copies.flatMap((run) => run.paths).map((path) => shortPath(path, currentWorld()));
  const findings = [
    copies.length > 0 &&
      `Saved copies are missing or damaged in ${listed(copies.map(({ id }) => shortId(id)))}: ${listed(paths)}.`,
    records.length > 0 && `The record of ${listed(records.map(shortId))} is damaged.`,
  ].filter(Boolean);
  if (findings.length > 0)
    return warn(findings.join(' '), 'Those runs cannot be undone in full. `drift cleanup ID` drops each.');
  if (inCache)
    return warn(
      'Some copies that were kept to speed up saving are damaged.',
      'No run needs them, and they will not be used again.',
    );
  const detail = `${count(snapshots.length, 'run')} saved for undo, ${byteSize(bytes)} of ${byteSize(limits.bytes)}`;
  return bytes > limits.bytes ? warn(`${detail}.`, 'Run `drift cleanup`.', () => prune(limits)) : ok(detail);
}

function permissions(): Diagnosis {
  const home = driftPath();
  if (!existsSync(home)) return ok('nothing is stored yet');
  const foreign = [home, ...readdirSync(home).map((name) => driftPath(name))].filter(
    (path) => (attempt(UNREACHABLE, () => statSync(path).uid) ?? process.getuid?.()) !== process.getuid?.(),
  );
  if (foreign.length > 0)
    return {
      status: 'fail',
      detail: `Another user owns ${listed(foreign)}.`,
      mend: `Run \`sudo chown -R "$USER" ${home}\`.`,
    };
  return statSync(home).mode & 0o077
    ? warn(`Other users can look into ${home}.`, `Run \`chmod 700 ${home}\`.`, () => chmodSync(home, 0o700))
    : ok('private');
}

type Check = (context: CheckContext) => Diagnosis | Promise<Diagnosis>;

/** Permissions come first: a later check that writes would close the folder unasked. Each guard that is on has a check. */
export function checksFor(settings: Settings): Record<string, Check> {
  const guardCheck =
    ({ runner }: GuardState): Check =>
    () =>
      diagnoseGuard(guardStates(settings).find((now) => now.runner === runner) as GuardState);
  const guards = guardStates(settings)
    .filter(({ state }) => state !== 'off')
    .map((guard) => [`guard ${guard.runner}`, guardCheck(guard)]);
  return {
    node,
    permissions,
    settings: settingsFile,
    ...Object.fromEntries(guards),
    model,
    hook,
    key,
    rehearsal,
    manuals,
    store,
  };
}

export async function diagnose(check: Check, context: CheckContext): Promise<Diagnosis> {
  try {
    return await check(context);
  } catch (error) {
    return {
      status: 'fail',
      detail: errorMessage(error),
      mend: error instanceof DriftError ? error.hint : `Check the permissions of ${driftPath()}.`,
    };
  }
}
