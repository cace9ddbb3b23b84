// A scratch HOME with a work folder, and the built Drift to run in it.
import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DRIFT = join(ROOT, 'dist/drift.cjs');
/** Nothing listens here, so no test can reach a developer's own Ollama. */
export const NO_SERVER = '127.0.0.1:1';

export class Home {
  path = realpathSync(mkdtempSync(join(tmpdir(), 'drift-test-')));
  work = join(this.path, 'work');
  store = join(this.path, '.drift');
  env: Record<string, string | undefined>;
  /** Set to run everything as that user. */
  user: { uid?: number; gid?: number } = {};
  entry = DRIFT;
  node = process.execPath;

  constructor(env = {}) {
    mkdirSync(this.work);
    const author = {
      GIT_AUTHOR_NAME: 'test',
      GIT_AUTHOR_EMAIL: 'test@example.com',
      GIT_COMMITTER_NAME: 'test',
      GIT_COMMITTER_EMAIL: 'test@example.com',
    };
    this.env = {
      PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
      HOME: this.path,
      LANG: 'C.UTF-8',
      OLLAMA_HOST: NO_SERVER,
      ...author,
      ...env,
    };
  }

  /** Root passes every permission check, so as root this switches to `nobody`, with a copy of Drift that it can read. */
  asOrdinaryUser() {
    if (process.getuid() !== 0) return this;
    // Links cost nothing, but cannot leave their volume.
    execFileSync('sh', ['-c', 'cp -Rl "$1" "$2" || cp -Rf "$1/." "$2"', 'sh', dirname(DRIFT), `${this.path}.dist`], {
      stdio: 'ignore',
    });
    if (this.node.startsWith('/root/')) {
      this.node = `${this.path}.dist/node`;
      copyFileSync(process.execPath, this.node);
    }
    execFileSync('chown', ['-R', '65534:65534', this.path]);
    this.entry = `${this.path}.dist/drift.cjs`;
    this.user = { uid: 65534, gid: 65534 };
    this.env.PATH = `${dirname(this.node)}:/usr/local/bin:/usr/bin:/bin`;
    return this;
  }

  sh(script) {
    return execFileSync('bash', ['--norc', '-ec', script], {
      cwd: this.work,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
      ...this.user,
    });
  }

  read(name) {
    return readFileSync(join(this.work, name), 'utf8');
  }

  list(name = '') {
    return readdirSync(join(this.work, name)).sort();
  }

  configure(config) {
    this.sh('mkdir -p ~/.drift');
    writeFileSync(join(this.store, 'config.json'), typeof config === 'string' ? config : JSON.stringify(config));
  }

  /** Starts Drift with no terminal. `input: null` leaves its stdin open and silent. */
  start(args, { env = {}, input = undefined, cwd = this.work, before = [] } = {}) {
    const [program, ...rest] = [...before, this.node, this.entry, ...args];
    const stdin = input === undefined ? 'ignore' : 'pipe';
    const child = spawn(program, rest, {
      cwd,
      env: { ...this.env, ...env },
      detached: true,
      stdio: [stdin, 'pipe', 'pipe'],
      ...this.user,
    });
    const seen = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        seen[name] += text;
      });
    }
    child.stdin?.on('error', () => {});
    if (input != null) child.stdin.end(input);
    const done = new Promise<{ code; signal; stdout: string; stderr: string }>((resolve) =>
      child.on('close', (code, signal) => resolve({ code, signal, ...seen })),
    );
    return { child, seen, done };
  }

  drift(args, options = {}) {
    return this.start(args, options).done;
  }

  run(command, options = {}) {
    return this.drift(['run', '--yes', '--force', '--', command], options);
  }

  async history() {
    return JSON.parse((await this.drift(['history', '--json', '--limit', '1000'])).stdout);
  }

  remove() {
    execFileSync(
      'sh',
      ['-c', 'chmod -R u+rwx "$1"; rm -rf "$1" "$1.dist" || { sleep 1; rm -rf "$1"; }', 'sh', this.path],
      { stdio: 'ignore' },
    );
  }
}

/** Type, mode, content, link target and time of all below `root`, but Drift's own folder. Names are bytes. */
export function treeState(root) {
  const state = {};
  const visit = (path: Buffer, name: string) => {
    const stats = lstatSync(path, { bigint: true });
    const content = stats.isFile()
      ? createHash('sha1').update(readFileSync(path)).digest('hex')
      : stats.isSymbolicLink()
        ? readlinkSync(path, 'latin1')
        : '';
    // Making Drift's own folder changes the time of the home folder.
    if (name) state[name] = `${stats.mode.toString(8)} ${content} ${stats.mtimeNs / 1000n}`;
    for (const child of stats.isDirectory() ? readdirSync(path, 'latin1').sort() : []) {
      if (name || child !== '.drift')
        visit(Buffer.concat([path, Buffer.from(`/${child}`, 'latin1')]), `${name}/${child}`);
    }
  };
  visit(Buffer.from(root), '');
  return state;
}

export const WAIT_MS = Number(process.env.DRIFT_TEST_WAIT_MS ?? 90_000);

export async function until(holds, what = String(holds)) {
  const deadline = Date.now() + WAIT_MS;
  for (let began = Date.now(); began < deadline; began = Date.now()) {
    const result = await holds();
    if (result) return result;
    // A check that starts a program would otherwise take the processor from what it waits for.
    await sleep(Math.min(500, 20 + 2 * (Date.now() - began)));
  }
  throw new Error(`Never happened: ${typeof what === 'function' ? what() : what}`);
}

/** The words before a command that may write only in this home. */
export function sandboxFor({ path }) {
  return [
    ...'bwrap --ro-bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent'.split(' '),
    '--bind',
    path,
    path,
  ];
}
