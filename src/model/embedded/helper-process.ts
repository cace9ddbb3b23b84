// Finds or starts the helper that keeps a model in memory.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, rmSync, statSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { DriftError } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { withLock } from '../../core/lock.ts';
import type { HelperOptions } from './helper.ts';
import { adapterPath, engineFolder } from './layout.ts';

/** macOS allows 104 bytes for a socket's whole path. */
const LONGEST_FOLDER_BYTES = 80;

const helperFile = (): string => join(__dirname, 'helper.mjs');
const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);
export const helperLog = (): string => driftPath('engine', 'helper.log');

function socketFolder(): string {
  const inHome = driftPath('run');
  const uid = process.getuid?.();
  const folder = Buffer.byteLength(inHome) <= LONGEST_FOLDER_BYTES ? inHome : `/tmp/drift-${uid}-${digest(inHome)}`;
  const stats = lstatSync(makePrivateFolder(folder));
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o077) {
    throw new DriftError(`${folder} is not a folder that only you can enter.`, 'Remove it, and try again.');
  }
  return folder;
}

function answers(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createConnection(socketPath, () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
}

function start(options: HelperOptions): Promise<void> {
  const log = openSync(helperLog(), 'w', 0o600);
  const helper = spawn(process.execPath, [helperFile(), JSON.stringify(options)], {
    cwd: '/',
    detached: true,
    env: { ...process.env, NODE_OPTIONS: undefined, DRIFT_API_KEY: undefined },
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new DriftError('The embedded engine did not start.', `Its log is ${helperLog()}.`));
    helper.on('error', fail).on('exit', fail);
    helper.on('message', () => {
      helper.disconnect();
      helper.unref();
      resolve();
    });
  });
}

/** The socket of a live helper for this model. Its name covers all that an upgrade changes, so an old one is never asked. */
export async function helperSocket(modelFile: string, idleMinutes: number): Promise<string> {
  const identity = [helperFile(), modelFile].map((path) => `${path} ${statSync(path).mtimeMs}`);
  const socketPath = join(socketFolder(), `${digest([engineFolder(), ...identity].join('\n'))}.sock`);
  if (await answers(socketPath)) return socketPath;
  await withLock({ folder: driftPath('locks', 'helper'), kind: 'sole', waitMs: 30_000 }, async () => {
    if (await answers(socketPath)) return;
    rmSync(socketPath, { force: true });
    await start({
      socketPath,
      modelFile,
      engineEntry: join(engineFolder(), 'index.mjs'),
      adapterFile: adapterPath(),
      driftEntry: join(__dirname, 'drift.cjs'),
      noteFile: driftPath('cache', 'folder'),
      prefixFolder: driftPath('engine', 'prefixes'),
      idleMs: idleMinutes * 60_000,
    });
  });
  return socketPath;
}
