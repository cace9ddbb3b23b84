import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findProgram } from '../../src/runner/probe.ts';
import { FakeServer } from './fake-server.ts';
import { Home } from './home.ts';

const cleanups = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function afterThisTest(cleanup) {
  cleanups.push(cleanup);
}

export function scratchHome(setup = '', env = {}) {
  const home = new Home(env);
  afterThisTest(() => home.remove());
  if (setup) home.sh(setup);
  return home;
}

export async function fakeServer(...replies) {
  const server = await new FakeServer(replies).listen();
  afterThisTest(() => server.close());
  return server;
}

/** A home whose Ollama is a fake that gives these replies in turn, and then the last one again. */
export async function homeWithModel(...replies) {
  const server = await fakeServer(...replies);
  return { server, home: scratchHome('', { OLLAMA_HOST: server.url }) };
}

const canOverlay = () =>
  spawnSync('unshare', [
    '-Urm',
    'sh',
    '-c',
    'mount -t tmpfs t /dev/shm && cd /dev/shm && mkdir a b c && mount -t overlay -o userxattr,lowerdir=a:b o c && bwrap --unshare-all --dev-bind / / true',
  ]).status === 0;

/** Every machine has a bash, but macOS's is too old for the key and the guard. */
const hasNewBash = () => spawnSync('bash', ['-c', '((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404))']).status === 0;
const CHECKS = { overlay: canOverlay, bash: hasNewBash };
const isThere = (program) =>
  CHECKS[program]?.() ?? (findProgram(program) !== undefined || (program.startsWith('/') && existsSync(program)));

/** `test`, or where a program is missing, a skip whose name says which. "overlay" is a working rehearsal, and "bash" is 4.4 or later. */
export function needs(...programs) {
  const missing = programs.filter((program) => !isThere(program));
  if (missing.length === 0) return test;
  return (name, body) => {
    process.stderr.write(`skipped, needs ${missing.join(' and ')}: ${name}\n`);
    test.skip(`${name} (needs ${missing.join(' and ')})`, body);
  };
}

export const WORLD = {
  cwd: '/home/sam/project',
  home: '/home/sam',
  driftHome: '/home/sam/.drift',
  env: {},
  shell: 'bash' as const,
};

/** A promise with an `open` that settles it, to hold a fake server's reply. */
export function gate() {
  const opener = { open: undefined };
  return Object.assign(new Promise((open) => Object.assign(opener, { open })), opener);
}
