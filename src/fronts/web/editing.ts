// A file that is edited on the page is saved as a run, so that the save can be undone.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { diffArrays } from 'diff';
import { textIn } from '../../agent/project.ts';
import { DriftError } from '../../core/errors.ts';
import type { World } from '../../effects/world.ts';
import type { Session } from '../../workflow/front.ts';
import type { Policy } from '../../workflow/policy.ts';
import { prepare } from '../../workflow/prepare.ts';
import { assessEdit } from '../../workflow/proposal.ts';
import { guarded } from '../../workflow/run.ts';
import { inProject } from './files.ts';
import type { Source } from './protocol.ts';

const LINE_END = /\r\n|\r|\n/g;
const DIFF_MS = 1000;

const versionOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export function sourceOf(path: string, world: World): Source {
  const text = textIn(inProject(path, world));
  return { text: text.replace(/^\ufeff/, '').replace(LINE_END, '\n'), version: versionOf(text) };
}

/** A browser knows only one kind of line end. Each line that stays keeps its own, and a new one gets that of the first. */
export function inFormOf(before: string, edited: string): string {
  const ends = before.match(LINE_END) ?? [];
  const [old, lines] = [before.replace(/^\ufeff/, '').split(LINE_END), edited.split(LINE_END)];
  const kept: (string | undefined)[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(old, lines, { timeout: DIFF_MS }) ?? []) {
    for (let line = 0; line < count && !removed; line++) kept.push(added ? undefined : ends[at + line]);
    if (!added) at += count;
  }
  const ended = lines.map((line, index) => (index < lines.length - 1 ? line + (kept[index] ?? ends[0] ?? '\n') : line));
  return (before.startsWith('\ufeff') ? '\ufeff' : '') + ended.join('');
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
    const now = textIn(file);
    if (versionOf(now) === version) return now;
    throw new DriftError(
      'The file has changed since you opened it, so nothing was saved.',
      'Copy your text, and open the file again.',
    );
  };
  const after = inFormOf(unchanged(), text);
  const approval = await prepare(
    { proposal: assessEdit('An edit on the page', 'save', [{ path: file }], session) },
    session,
    bySaving(session),
  );
  if (!approval) throw new DriftError('Drift is set to a dry run, so nothing was saved.');
  const { undoable } = await guarded(approval, session, async () => {
    // The snapshot took time too.
    if (unchanged() !== after) writeFileSync(file, after);
    return { exitCode: 0 };
  });
  return { text, version: versionOf(after), run: undoable?.id };
}
