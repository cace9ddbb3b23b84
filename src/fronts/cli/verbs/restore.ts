import { resolve } from 'node:path';
import { DriftError, usageError } from '../../../core/errors.ts';
import { shortPath } from '../../../core/paths.ts';
import { count, listed } from '../../../core/words.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import type { Target } from '../../../store/versions/changes.ts';
import type { Session } from '../../../workflow/front.ts';
import { catchUp } from '../../../workflow/run/recovery.ts';
import { heldVersions, MOST_LISTED, restorePaths, targetFor } from '../../../workflow/undo/restore.ts';
import { deletedPaths, type ListedVersion, listedVersion } from '../../../workflow/undo/versions.ts';
import { Output } from '../../terminal/output.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import { restoreRows, versionRows } from '../../terminal/views/versions.ts';
import { openSession, wholeNumber } from '../session.ts';
import type { Flags, VerbHandler } from '../verb-table.ts';

const MOST_DELETED_SHOWN = 30;

function list(versions: readonly ListedVersion[], flags: Flags, { world }: Session, withPaths: boolean): void {
  const page = new Output(process.stdout);
  if (flags.json) process.stdout.write(jsonText(versions));
  else if (versions.length > 0) page.print(versionRows(page, versions, world, withPaths));
}

function listDeleted(flags: Flags, session: Session): void {
  const { front, world } = session;
  const most =
    wholeNumber(flags.limit, '--limit', 1) ??
    (flags.json || flags.names ? Number.POSITIVE_INFINITY : MOST_DELETED_SHOWN);
  const deleted = deletedPaths(world.cwd, most + 1);
  const names = deleted
    .slice(0, most)
    .map(({ path }) => shortPath(path, world))
    .filter((name) => !/\p{Cc}/u.test(name));
  if (flags.names) return void process.stdout.write(names.map((name) => `${name}\n`).join(''));
  list(deleted.slice(0, most), flags, session, true);
  if (flags.json) return;
  const more = deleted.length > most ? '--limit N lists more. ' : '';
  front.notice(
    deleted.length > 0
      ? `${more}\`drift restore PATH\` brings one back.`
      : 'Drift holds nothing that was deleted in this folder.',
  );
}

function listVersions(paths: readonly string[], flags: Flags, session: Session): void {
  const most = wholeNumber(flags.limit, '--limit', 1) ?? MOST_LISTED;
  const each = paths.map((path) => heldVersions(path, session, most + 1));
  const versions = each.flatMap((own) => own.slice(0, most).map(listedVersion));
  list(versions, flags, session, paths.length > 1);
  if (each.some((own) => own.length > most))
    session.front.notice(`These are the last ${count(most, 'version')}. --limit N lists more.`);
}

/** A person who is there picks among the versions of a single path. */
async function targetsFor(paths: readonly string[], flags: Flags, session: Session): Promise<Target[]> {
  const { front, consent, settings } = session;
  const [path = '', from] = [paths[0], flags.from as string | undefined];
  const mayPick = paths.length === 1 && !from && front.interactive && !consent.yes && !settings.dry_run;
  const versions = mayPick ? heldVersions(path, session) : [];
  if (versions.length < 2) return paths.map((each) => targetFor(each, from, session));
  return [{ path, version: await (await import('../pick-version.ts')).pickVersion(path, versions, session) }];
}

export const restore: VerbHandler = async (given, flags) => {
  if (given.includes('') || (given.length === 0 && flags.from))
    throw usageError('The path is missing.', 'Write `drift restore PATH`.');
  if (flags.from === '') throw usageError('--from takes the id of a run.', '`drift restore --list PATH` shows them.');
  const session = await openSession(flags);
  const { world, settings } = session;
  if (!flags.names) await catchUp(session);
  const paths = [...new Set(given.map((path) => entryPath(resolve(world.cwd, path))))];
  if (paths.length === 0 || flags.list || flags.json) {
    if (paths.length === 0) listDeleted(flags, session);
    else listVersions(paths, flags, session);
    return 0;
  }
  const page = new Output(settings.dry_run ? process.stdout : process.stderr);
  const targets = await targetsFor(paths, flags, session);
  const done = await restorePaths(targets, session, (plan) => page.print([...restoreRows(page, plan, world), '']));
  const left = done?.restoration.held.length;
  if (left) throw new DriftError(`The restore is not complete: ${count(left, 'path')} could not be made as before.`);
  const inexact = (done?.inexact ?? []).map((place) => oneLine(shortPath(place, world)));
  const limit = inexact.length > 0 ? `, except for the extended attributes of ${listed(inexact)}` : '';
  const result = new Output(process.stdout);
  if (done) result.print(result.rows(`Restored${limit}. \`drift undo\` takes that back.`));
  return 0;
};
