// `drift restore` for the page: what was deleted, the versions of a path, and bringing one back.

import { relative, resolve } from 'node:path';
import { byWhom } from '../../coding-agents/registry.ts';
import { DriftError } from '../../core/errors.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { byteSize } from '../../core/words.ts';
import { entryPath } from '../../effects/files/locate.ts';
import { projectRoot, type World } from '../../effects/world.ts';
import { absolute } from '../../safety/exposure.ts';
import { usingStore } from '../../store/storage/objects.ts';
import type { Session } from '../../workflow/front.ts';
import { asDryRun } from '../../workflow/front.ts';
import { catchUp } from '../../workflow/run/recovery.ts';
import { heldVersions, type PathRestore, restorePaths, targetFor } from '../../workflow/undo/restore.ts';
import { deletedPaths, type ListedVersion, listedVersion } from '../../workflow/undo/versions.ts';
import { oneLine, visible } from '../terminal/text.ts';
import { restorationOverview } from '../terminal/views/changes.ts';
import { conflictText } from '../wording/conflicts.ts';
import type { Changes, PathRestored, VersionSummary } from './protocol.ts';
import { filesOf } from './side-by-side.ts';

/** Paths count from the project's root, as they do in the file tree. No notice is for the server's terminal. */
const atRoot = (session: Session): Session => ({
  ...session,
  world: { ...session.world, cwd: projectRoot(session.world) },
  front: { ...session.front, notice: () => {} },
});
const pathOf = (given: string, world: World): string => entryPath(resolve(absolute(given, world)));

function summaryOf({ id, timestamp, command, path, size, change, by }: ListedVersion, world: World): VersionSummary {
  return {
    ...{ id, timestamp, command: visible(command), name: oneLine(shortPath(path, world)) },
    path: isWithin(path, world.cwd) ? relative(world.cwd, path).replace(/^~/, './~') : path,
    facts: `${size === null ? 'folder' : byteSize(size)}, ${change} ${by ? `in a run ${byWhom(by)}` : 'through Drift'}`,
  };
}

export function deletedHere(session: Session): VersionSummary[] {
  const { world } = atRoot(session);
  return deletedPaths(world.cwd).map((version) => summaryOf(version, world));
}

export function versionsOfPath(given: string, session: Session): VersionSummary[] {
  const here = atRoot(session);
  return heldVersions(pathOf(given, here.world), here).map((version) => summaryOf(listedVersion(version), here.world));
}

function leftOutOf({ restoration, inexact = [] }: PathRestore, world: World): string[] {
  return [
    ...restoration.held.map((conflict) => conflictText(conflict, world)),
    ...inexact.map((path) => `${shortPath(path, world)}: its extended attributes could not be set`),
  ].map(oneLine);
}

async function restoring(
  given: string,
  from: string | undefined,
  here: Session,
): Promise<{ shown?: PathRestore; done?: PathRestore | undefined }> {
  await catchUp(here);
  const plans: { shown?: PathRestore } = {};
  const done = await restorePaths([targetFor(pathOf(given, here.world), from, here)], here, (plan) => {
    plans.shown = plan;
  });
  return { ...plans, done };
}

/** Null if the path is as it was then. */
export async function planRestore(given: string, from: string | undefined, session: Session): Promise<Changes | null> {
  const here = atRoot(session);
  const { shown } = await restoring(given, from, asDryRun(here));
  if (!shown) return null;
  const { items, summary } = restorationOverview([shown.restoration], 'redo');
  return { summary, leftOut: leftOutOf(shown, here.world), ...(await usingStore(() => filesOf(items, here.world))) };
}

export async function restoreOnPage(given: string, from: string | undefined, session: Session): Promise<PathRestored> {
  const here = atRoot(session);
  const { shown, done } = await restoring(given, from, here);
  if (!shown) throw new DriftError('It is as it was then, so nothing was touched.');
  if (!done) throw new DriftError('Drift is set to a dry run, so nothing was touched.');
  const leftOut = leftOutOf(done, here.world);
  if (done.restoration.steps.length === 0) throw new DriftError(`Nothing could be restored. ${leftOut.join('. ')}.`);
  return { run: done.snapshot.id, summary: restorationOverview([done.restoration], 'redo').summary, leftOut };
}
