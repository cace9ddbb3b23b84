// Order and duration without the wall clock, which may be set forward or back at any moment.
import { appendFileSync, statSync } from 'node:fs';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { bootId, isThisBoot } from '../../core/processes.ts';

export interface Instant {
  boot: string;
  /** On the monotonic clock, which all processes of one boot share. */
  seconds: number;
}

const sequencePath = (): string => driftPath('sequence');

/** A number that is higher than all that were given before this call. It is a file's size, so it needs no lock. */
export function nextSequence(): number {
  ensureDriftHome();
  appendFileSync(sequencePath(), '\n', { mode: 0o600 });
  return statSync(sequencePath()).size;
}

/** When the last number was given, by the clock that sets the times of files. */
export const fileSystemTime = (): number => statSync(sequencePath()).ctimeMs;

/** What was stored before there were such numbers comes before all of them, in the order of its times. */
export const sequenceAt = (timestamp: string): number => (Date.parse(timestamp) || 0) - Number.MAX_SAFE_INTEGER;

export const now = (): Instant => ({ boot: bootId(), seconds: Number(process.hrtime.bigint()) / 1e9 });

export function secondsSince({ boot, seconds }: Instant): number {
  return isThisBoot(boot) ? now().seconds - seconds : Number.POSITIVE_INFINITY;
}
