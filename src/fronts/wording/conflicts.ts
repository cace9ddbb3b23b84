// Why an undo or a restore leaves a path alone, in words.
import { shortPath } from '../../core/paths.ts';
import { type Wording, worded } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import { shortId } from '../../store/history/history.ts';
import type { ConflictCause } from '../../store/restore/conflicts.ts';
import type { Conflict } from '../../store/restore/plan.ts';

const causesIn = (world: World): Wording<ConflictCause> => ({
  'changed-since': 'changed since',
  'created-since': 'created since',
  'deleted-since': 'deleted since',
  'moved-or-deleted': 'it has been moved or deleted since',
  'folder-moved-or-deleted': 'its folder has been moved or deleted since',
  'partly-saved-folder': 'it has been moved or deleted since, and Drift has only the files in it that runs changed',
  'edited-after-move': 'it comes back with your later edits, because the move of its folder made no copy',
  'not-saved': 'its content was not saved',
  'open-for-writing': ({ writer }) => `${writer} has it open for writing`,
  'changed-by-another-run': ({ id }) => `the run ${shortId(id)} may have changed it at the same time`,
  'maybe-changed-by-user': 'you may have changed it yourself, while the command ran',
  'only-copy': 'the command moved it here from a place that Drift had not saved, so it may be the only copy',
  'may-replace-lost-file': 'it may be all that is left of a file that cannot be restored',
  'place-taken': 'something else is in its place',
  'place-taken-by-folder': 'a folder with other files is in its place',
  'no-longer-a-folder': ({ folder }) => `${shortPath(folder, world)} is no longer a folder`,
  'content-stays': 'it goes back together with what is in it',
  'part-of-repository': 'a repository goes back whole or not at all',
  'repository-moved-on': ({ commands }) =>
    `the repository has moved on${commands.length > 0 ? `. To go back all the same, run \`${commands.join(' && ')}\`` : ''}`,
  'commits-stay': 'the repository has moved on, so its commits and branches stay as they are',
});

export const conflictText = (conflict: Conflict, world: World): string =>
  `${shortPath(conflict.path, world)}: ${worded<ConflictCause>(causesIn(world), conflict)}`;
