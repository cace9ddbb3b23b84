// Runs one case for real, through the same path as `drift run`, `drift undo` and `drift redo`, and holds it to the laws.
import { existsSync } from 'node:fs';
import { loadSettings } from '../../../src/config/settings.ts';
import { DriftError } from '../../../src/core/errors.ts';
import { planOf } from '../../../src/core/plan.ts';
import { currentWorld } from '../../../src/effects/world.ts';
import { outcomeOf } from '../../../src/fronts/terminal/views/changes.ts';
import { runScript } from '../../../src/runner/run.ts';
import { byConsent } from '../../../src/workflow/policy.ts';
import { prepare } from '../../../src/workflow/prepare.ts';
import { assess } from '../../../src/workflow/proposal.ts';
import { withRun } from '../../../src/workflow/run/execute.ts';
import { incompleteness, undoOrRedo } from '../../../src/workflow/undo/undo.ts';
import { type Case, commandOf } from './cases.ts';
import { type Disk, differences, diskAt, looksAlike, lostFrom, splitLinks } from './disk.ts';
import { DEPTH, hold, shell } from './findings.ts';
import { untruthsIn } from './previews.ts';

const TIGHT = { snapshot_max_mb: 0.004, store_max_mb: 0.004 };
const ignore = () => {};
const front = {
  ...{ interactive: false, notice: ignore, detail: ignore, showPlan: ignore, showImpact: ignore },
  progress: () => ({ update: ignore, end: ignore }),
};

function sessionFor({ isTight }: Case, force: boolean) {
  const settings = { ...loadSettings(), ...(isTight && TIGHT) };
  return { front, settings, consent: { yes: true, force }, world: currentWorld() };
}

function approve(command: string, session) {
  const proposal = assess(command, planOf(command), session);
  if (proposal.verdict.risk === 'blocked') return undefined;
  return prepare({ proposal }, session, { ...byConsent(session), isWatched: () => true });
}

async function run(approval, session) {
  let output = '';
  const onOutput = (text: string) => {
    output += text;
  };
  const { exitCode, undoable } = await withRun(approval, session, (onStart) =>
    runScript(approval.proposal.query, { timeoutSeconds: 60, onOutput, onStart }),
  );
  return { id: undoable?.id, hasFailed: exitCode !== 0 || /^(?!text\d).*: /m.test(output) };
}

/** What the command line would print last, and whether it would exit with 0. */
async function go(direction: 'undo' | 'redo', id: string | undefined, session) {
  try {
    const done = await undoOrRedo({ direction, id, only: [] }, session, ignore);
    const held = done.flatMap(({ restoration }) => restoration.held.map(({ path, kind }) => `${path}: ${kind}`));
    return { isWhole: !incompleteness(done), words: held.join('; ') || outcomeOf(done, direction, false) };
  } catch (error) {
    if (!(error instanceof DriftError) || /stopped part|could not start/.test(error.message)) throw error;
    return { isWhole: false, words: error.message };
  }
}

function namesOf(disk: Disk): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { identity } of disk.values()) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  return counts;
}

/** The things that the command kept, with all their hard links, and that undo has replaced by copies. */
function replacedIn(undone: Disk, before: Disk, after: Disk): string[] {
  const [had, kept] = [namesOf(before), namesOf(after)];
  return [...before]
    .filter(
      ([path, { identity }]) => had.get(identity) === kept.get(identity) && undone.get(path)?.identity !== identity,
    )
    .map(([path]) => `${path} is another inode`);
}

export async function holdToLaws(it: Case, scratch: string, marks: string[]): Promise<void> {
  const home = `${scratch}${DEPTH}/home`;
  const [work, start] = [`${home}/work`, `${home}/${it.folder}`];
  const look = () =>
    diskAt(
      `${scratch}/deep`,
      it.setup.some((line) => line.includes('setf')),
    );
  process.chdir('/');
  Object.assign(process.env, { HOME: home, PWD: start, GIT_CEILING_DIRECTORIES: scratch });
  const fresh = `chmod -R u+rwx deep; rm -rf deep store/*; mkdir -p ~/work; cd ~/work || exit`;
  const aged = 'find ~ -name .git -prune -o -exec touch -ht 202001020304 {} +; [ -e .git ] && git status';
  shell([fresh, ...it.setup, aged], scratch);
  if (!existsSync(start)) return;
  process.chdir(start);

  const before = look();
  const session = sessionFor(it, true);
  const approval = await approve(commandOf(it), session);
  if (!approval) return void marks.push('blocked');
  const { coverage, preview } = approval.impact ?? {};
  const isPromised = coverage?.full ?? true;
  hold('A preview changes nothing.', differences(before, look()));
  if (!commandOf(it).includes('job.sh')) marks.push('known programs', ...(isPromised ? ['promised'] : []));
  if (!it.isTight && marks.length > 0) marks.push(...marks.map((mark) => `${mark}, usual budgets`));
  if (marks.length > 0 && !isPromised)
    marks.push(`not promised: ${coverage.survey?.gaps[0]?.why ?? coverage.beyond[0]?.kind ?? 'not fully known'}`);
  if (preview?.kind === 'rehearsal') marks.push('rehearsed');

  const { id, hasFailed } = await run(approval, session);
  const after = look();
  if (differences(before, after).length > 0) marks.push('changed something');
  if (!preview?.incomplete.length) {
    marks.push('whole preview');
    hold('A whole preview lists what happens.', untruthsIn(preview?.items ?? [], before, after, hasFailed));
  }

  if (it.meddling.length > 0) shell(it.meddling, work);
  const isAlone = it.meddling.length === 0;
  const meddled = isAlone ? after : look();
  const undo = await go('undo', id, sessionFor(it, it.force));
  const undone = look();
  // A run that has left nothing but a new time on a folder counts as no change.
  const isIdle = (line: string) => !id && /is (40\d+) +\d+, and not \1 /.test(line);
  const wrong = differences(before, undone).filter((line) => !isIdle(line));
  if (isPromised && isAlone) {
    const failure = wrong.length > 0 || (id && !undo.isWhole) ? [undo.words] : [];
    hold('The promise is true.', [
      ...failure,
      ...wrong,
      ...replacedIn(undone, before, after),
      ...splitLinks(before, undone),
    ]);
  }
  if (undo.isWhole && undo.words.startsWith('Undone.')) {
    marks.push('undone');
    const stillThere = new Set([...after.values()].map(({ identity }) => identity));
    const notBack = [...before].filter(
      ([path, was]) => was.isFile && !stillThere.has(was.identity) && !looksAlike(was, undone.get(path)),
    );
    // After a rehearsal, Drift has seen all that a script does, so its word counts there too.
    hold('"Undone" is true.', isAlone ? wrong : notBack.map(([path]) => `${path} is not back`));
  }
  if (!id) return;

  // A later run overfills the store, which must not cost anything that the undo took off the disk.
  const isCrowdedOut = it.isTight && it.seed % 2 === 0;
  if (isCrowdedOut) {
    process.chdir(scratch);
    process.env.PWD = scratch;
    const later = sessionFor(it, true);
    shell(['seq 9000 > deep/filler'], scratch);
    await run(await approve('rm deep/filler', later), later);
  }
  const redo = await go('redo', id, sessionFor(it, !isAlone || !isPromised));
  const redone = look();
  hold('Undo destroys nothing.', lostFrom(meddled, undone, redone));
  if (isPromised && isAlone && !isCrowdedOut)
    hold('Redo gives the changed home.', [...(redo.isWhole ? [] : [redo.words]), ...differences(after, redone)]);
}
