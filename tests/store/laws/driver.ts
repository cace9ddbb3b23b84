// Runs a built Drift as its users do, by its words, its input and its output. Starting Node for each call would take
// most of the time, so unless the call is to be killed, it gets a fresh copy of the bundle in this process.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';

interface Options {
  input?: string;
  /** In days. */
  clock?: number | undefined;
  fault?: { kind: string; at: number } | undefined;
}

export type Drift = (words: string[], options?: Options) => Promise<{ code: number | null; said: string }>;

function dateOffBy(days: number): DateConstructor {
  const [Real, now] = [Date, Date.now];
  return class extends Real {
    constructor(...given) {
      super(...((given.length > 0 ? given : [Date.now()]) as [number]));
    }
    static now = () => now() + days * 86_400_000;
  } as DateConstructor;
}

/** Stands for the end of the process, after which no more of the call may run. */
const EXITED = new Error('exited');

export function driverFor(dist: string): Drift {
  process.on('unhandledRejection', (error) => {
    if (error !== EXITED) throw error;
  });
  const script = new Script(fs.readFileSync(`${dist}/main.cjs`, 'latin1'));
  const load = createRequire(`${dist}/drift.cjs`);
  return async (words, { input = '', clock, fault } = {}) => {
    if (fault) {
      const env = { ...process.env, FAULT: fault.kind, FAULT_AT: `${fault.at}` };
      const args = ['--require', `${dist}/faults.cjs`, `${dist}/drift.cjs`, ...words];
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
      return { code: status, said: stdout + stderr };
    }
    let said = '';
    const say = (text) => {
      said += text;
      return true;
    };
    const opened = [];
    const own = {
      ...fs,
      readFileSync: (file, ...rest) => (file === 0 ? Buffer.from(input) : fs.readFileSync(file, ...rest)),
      writeSync: (file, text, ...rest) => (file === 1 || file === 2 ? say(text) : fs.writeSync(file, text, ...rest)),
      openSync(path, ...rest) {
        const file = fs.openSync(path, ...rest);
        if (`${path}`.endsWith('/entries.txt')) opened.push(file);
        return file;
      },
    };
    const real = { exit: process.exit, argv: process.argv, Date, out: process.stdout.write, err: process.stderr.write };
    try {
      if (clock) globalThis.Date = dateOffBy(clock);
      for (const stream of [process.stdout, process.stderr])
        stream.write = (text, done) => say(text) && (typeof done !== 'function' || done() || true);
      const code = await new Promise<number>((exited) => {
        const exit = (status) => {
          exited(status);
          throw EXITED;
        };
        Object.assign(process, { argv: ['node', 'drift', ...words], exit });
        script.runInThisContext()((name) => (name === 'node:fs' ? own : load(name)), {}, dist);
      });
      return { code, said };
    } finally {
      Object.assign(process, { exit: real.exit, argv: real.argv });
      [globalThis.Date, process.stdout.write, process.stderr.write] = [real.Date, real.out, real.err];
      for (const stream of [process, process.stdout, process.stderr]) stream.removeAllListeners('error');
      for (const file of opened) fs.closeSync(file);
    }
  };
}
