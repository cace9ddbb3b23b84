// Stopping everything that a command started.
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../core/errors.ts';
import { probe } from './probe.ts';

/** The process ids to signal. A negative one is a whole group. */
export type Members = (shellPid: number) => Promise<number[]>;

const GRACE_MS = 2000;

export const ownGroup: Members = async (shellPid) => [-shellPid];

async function ourGroup(): Promise<Map<number, number>> {
  const listing = await probe('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid='], { timeoutMs: 2000 });
  const rows = (listing ?? '')
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number) as [number, number, number]);
  const group = rows.find(([pid]) => pid === process.pid)?.[2];
  return new Map(rows.filter((row) => group !== undefined && row[2] === group).map(([pid, parent]) => [pid, parent]));
}

/**
 * To keep the terminal, a command stays in Drift's process group, beside Drift's parent and its pipeline.
 * Its members are then the processes that are new in that group that do not descend from those.
 */
export async function newGroupMembers(): Promise<Members> {
  const earlier = await ourGroup();
  earlier.delete(process.pid);
  return async (shellPid) => {
    const now = await ourGroup();
    const isOurs = (pid: number | undefined): boolean =>
      pid === undefined || pid === process.pid || (!earlier.has(pid) && isOurs(now.get(pid)));
    return [shellPid, ...[...now.keys()].filter((pid) => pid !== process.pid && isOurs(pid))];
  };
}

export function signalAll(pids: number[], signal: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => attempt(['ESRCH', 'EPERM'], () => process.kill(pid, signal)));
}

/** Asks them to stop, and after a moment makes them. */
export async function stopAll(pids: number[]): Promise<void> {
  let left = signalAll(pids, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; left.length > 0 && Date.now() < deadline; left = signalAll(left, 0))
    await sleep(20);
  signalAll(left, 'SIGKILL');
}
