import { resolve } from 'node:path';
import { DriftError, usageError } from '../../../core/errors.ts';
import { shortPath } from '../../../core/paths.ts';
import { count, listed } from '../../../core/words.ts';
import { entryPath } from '../../../effects/files/locate.ts';
import type { Session } from '../../../workflow/front.ts';
import { catchUp } from '../../../workflow/run/recovery.ts';
import { heldVersions, restorePath, versionFrom } from '../../../workflow/undo/restore.ts';
import { deletedPaths, type ListedVersion, listedVersion } from '../../../workflow/undo/versions.ts';
import { Output, say } from '../../terminal/output.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import { restoreRows, versionRows } from '../../terminal/views/versions.ts';
import { openSession } from '../session.ts';
import type { Flags, VerbHandler } from '../verb-table.ts';

const MOST_DELETED_SHOWN = 30;

function list(versions: readonly ListedVersion[], flags: Flags, { world }: Session, withPaths: boolean): void {
  const page = new Output(process.stdout);
  if (flags.json) process.stdout.write(jsonText(versions));
  else if (versions.length > 0) page.print(versionRows(page, versions, world, withPaths));
}

function listDeleted(flags: Flags, session: Session): void {
  const { front, world } = session;
  const deleted = deletedPaths(world.cwd);
  const names = deleted.map(({ path }) => shortPath(path, world)).filter((name) => !/\p{Cc}/u.test(name));
  if (flags.names) return void process.stdout.write(names.map((name) => `${name}\n`).join(''));
  list(flags.json ? deleted : deleted.slice(0, MOST_DELETED_SHOWN), flags, session, true);
  if (flags.json) return;
  const more = deleted.length > MOST_DELETED_SHOWN ? `These are the last of ${count(deleted.length, 'path')}. ` : '';
  front.notice(
    deleted.length > 0
      ? `${more}\`drift restore PATH\` brings one back.`
      : 'Drift holds nothing that was deleted in this folder.',
  );
}

export const restore: VerbHandler = async ([given], flags) => {
  if (given === '' || (given === undefined && flags.from))
    throw usageError('The path is missing.', 'Write `drift restore PATH`.');
  const session = await openSession(flags);
  const { front, world, consent, settings } = session;
  if (!flags.names) await catchUp(session);
  if (given === undefined) {
    listDeleted(flags, session);
    return 0;
  }
  const path = entryPath(resolve(world.cwd, given));
  const versions = heldVersions(path, session);
  if (flags.list || flags.json) {
    list(versions.map(listedVersion), flags, session, false);
    return 0;
  }
  const picks = versions.length > 1 && front.interactive && !consent.yes && !settings.dry_run;
  const version = flags.from
    ? versionFrom(versions, String(flags.from))
    : picks
      ? await (await import('../pick-version.ts')).pickVersion(path, versions, session)
      : versions[0];
  const page = new Output(settings.dry_run ? process.stdout : process.stderr);
  const done = await restorePath(path, version, session, (plan) => page.print([...restoreRows(page, plan, world), '']));
  const left = done?.restoration.held.length;
  if (left) throw new DriftError(`The restore is not complete: ${count(left, 'path was', 'paths were')} left alone.`);
  const inexact = (done?.inexact ?? []).map((place) => oneLine(shortPath(place, world)));
  const limit = inexact.length > 0 ? `, except for the extended attributes of ${listed(inexact)}` : '';
  if (done) say(`Restored${limit}. \`drift undo\` takes that back.`);
  return 0;
};
