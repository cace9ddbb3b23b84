// A file that is edited on the page is saved as a run, so that the save can be undone.

import { createHash } from 'node:crypto';
import { accessSync, constants, writeFileSync } from 'node:fs';
import { exactTextIn } from '../../agent/project.ts';
import { inFormOf, plainLines } from '../../agent/tools/line-ends.ts';
import { DriftError } from '../../core/errors.ts';
import type { World } from '../../effects/world.ts';
import type { Session } from '../../workflow/front.ts';
import type { Policy } from '../../workflow/policy.ts';
import { prepare } from '../../workflow/prepare.ts';
import { assessWork } from '../../workflow/proposal.ts';
import { withRun } from '../../workflow/run/execute.ts';
import { inProject } from './files.ts';
import type { Source } from './protocol.ts';

const versionOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export function sourceOf(path: string, world: World): Source {
  const text = exactTextIn(inProject(path, world));
  return { text: plainLines(text), version: versionOf(text) };
}

/** Pressing Save is the user's yes, though not to high risk. */
function bySaving({ settings }: Session): Policy {
  return {
    forbids: ({ verdict: { risk } }) =>
      risk === 'high' || risk === 'blocked'
        ? new DriftError('Other programs rely on this file, so the page does not save it.', 'Use your own editor.')
        : undefined,
    isWatched: () => false,
    rule: () => (settings.dry_run ? 'show' : 'run'),
  };
}

export async function saveFile(
  path: string,
  { text, version }: Source,
  session: Session,
): Promise<Source & { run: string | undefined }> {
  const file = inProject(path, session.world);
  const unchanged = (): string => {
    const now = exactTextIn(file);
    if (versionOf(now) === version) return now;
    throw new DriftError('The file has changed since you opened it, so nothing was saved.');
  };
  const after = inFormOf(unchanged(), text);
  if (versionOf(after) === version) return { text, version, run: undefined };
  accessSync(file, constants.W_OK);
  const approval = await prepare(
    { proposal: assessWork('An edit on the page', { kind: 'edit', verb: 'save', files: [{ path: file }] }, session) },
    session,
    bySaving(session),
  );
  if (!approval) throw new DriftError('Drift is set to a dry run, so nothing was saved.');
  const { undoable } = await withRun(approval, session, async () => {
    // The snapshot took time too.
    unchanged();
    writeFileSync(file, after);
    return { exitCode: 0 };
  });
  return { text, version: versionOf(after), run: undoable?.id };
}
