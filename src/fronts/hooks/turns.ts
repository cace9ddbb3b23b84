// A client may give a new turn's id to the work that follows its own notification. To the user, that is still their last turn.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ClientEvent } from '../../coding-agents/agent.ts';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { attempt, UNREACHABLE, UNWRITABLE } from '../../core/errors.ts';
import { readText, replaceFile } from '../../core/files.ts';

const LONGEST_KEPT_MS = 86_400_000;

function removeOld(folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - statSync(path).mtimeMs > LONGEST_KEPT_MS) rmSync(path);
}

/** The id of the user's turn that this event belongs to. A session's file holds that id, and then those that continue it. */
export function usersTurn(agent: string, { session, turn, moment, isNotification }: ClientEvent): string | undefined {
  if (turn === undefined) return undefined;
  const file = driftPath('cache', 'turns', `${agent}-${session.replace(/[^\w-]/g, '_').slice(-100)}`);
  const ids = attempt(UNREACHABLE, () => readText(file))?.split('\n') ?? [];
  if (ids.includes(turn)) return ids[0];
  if (!isNotification && (moment === 'before' || moment === 'after')) return turn;
  const now = isNotification ? [...ids, turn] : [turn];
  // A store that cannot be written is reported where files are saved, and must not stand in the way of a denial.
  attempt(UNWRITABLE, () => {
    ensureDriftHome();
    replaceFile(file, now.join('\n'));
    if (ids.length === 0) removeOld(dirname(file));
  });
  return now[0];
}
