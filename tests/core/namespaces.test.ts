import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { isAlive } from '../../src/core/processes.ts';
import { now, secondsSince } from '../../src/store/runs/time.ts';
import { needs, scratchHome } from '../support/fixtures.ts';
import { sandboxFor } from '../support/home.ts';

needs('bwrap')('a process in a sandbox counts as alive for as long as it lives, so its run is left to it', async () => {
  const [sandbox, ...words] = sandboxFor(scratchHome());
  const script = 'echo $$ $(cat /proc/sys/kernel/random/boot_id)-$(stat -Lc %i /proc/self/ns/pid); read line';
  const child = spawn(sandbox, [...words, 'sh', '-c', script]);
  const [pid, boot] = String((await once(child.stdout, 'data'))[0])
    .trim()
    .split(' ');
  const owner = { pid: Number(pid), host: hostname(), boot };
  expect([isAlive(owner), isAlive({ ...owner, pid: 999 }), isAlive({ ...owner, birth: 'other' })]).toEqual([
    true,
    false,
    false,
  ]);
  expect([secondsSince({ ...now(), boot }) < 60, secondsSince({ ...now(), boot: 'earlier-1' })]).toEqual([
    true,
    Infinity,
  ]);
  child.stdin.end();
  await once(child, 'close');
  expect(isAlive(owner)).toBe(false);
});
