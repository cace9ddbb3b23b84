import { usageError } from '../../core/errors.ts';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const SPAN = /^(\d+(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?(?: ago)?$/;

/** The moment that `--since` names. A day starts at midnight, in this machine's time zone. */
export function sinceFrom(text: string): number {
  const word = text.trim().toLowerCase();
  const [, amount, unit = ''] = SPAN.exec(word) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit.charAt(0)] ?? 0);
  const now = new Date();
  const daysBack = ['today', 'yesterday'].indexOf(word);
  if (daysBack >= 0) return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysBack).getTime();
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[t ](.+))?$/.exec(word) ?? [];
  const moment = Date.parse(`${day}T${time?.toUpperCase() ?? '00:00'}`);
  // JavaScript takes the 31st of a shorter month for a day of the next.
  if (!Number.isNaN(moment) && new Date(`${day}T12:00Z`).toISOString().startsWith(`${day}`)) return moment;
  throw usageError(
    `--since cannot take "${text}".`,
    'Give a span such as 1h or 2d, today, yesterday, or a date such as 2026-12-24.',
  );
}
