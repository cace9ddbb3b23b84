// Before a run: what it would change, and how much of that undo could take back.

import { isAgent } from '../core/authors.ts';
import { isWithin } from '../core/paths.ts';
import { commandsOf } from '../core/plan.ts';
import { analyse } from '../effects/analyse.ts';
import { type Effects, type FileEffect, isChange } from '../effects/effects.ts';
import { isDirectory } from '../effects/files/locate.ts';
import { ruleOutGitLinks } from '../effects/handlers/git/links.ts';
import { effectsOf } from '../effects/work.ts';
import type { World } from '../effects/world.ts';
import { previewFromEffects } from '../preview/from-effects.ts';
import type { Preview } from '../preview/preview.ts';
import type { Rehearsal } from '../preview/rehearsal/rehearse.ts';
import { replayer } from '../preview/replay.ts';
import { hasTrait, isPredictable } from '../programs/facts.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import type { OtherEffect } from '../store/runs/record.ts';
import { anyHasAcl } from '../store/snapshot/attributes.ts';
import { FileOperations } from '../store/snapshot/file-operations.ts';
import { guessedRoots } from '../store/snapshot/guessed-roots.ts';
import { surveyScope } from '../store/snapshot/save-methods.ts';
import { type Additions, type Root, scopeOf, type Touched } from '../store/snapshot/scope.ts';
import { type Survey, surveyed } from '../store/snapshot/survey.ts';
import type { Proposal, Session } from './front.ts';
import { workOf } from './proposal.ts';
import { sandboxCoverage } from './sandbox-scope.ts';

export interface Coverage {
  roots: Root[];
  /** Undefined where snapshots are turned off, or there is no file to save. */
  survey: Survey | undefined;
  beyond: OtherEffect[];
  /** `blind`: the command may write to paths outside the scope. `rehearsed`: so it may, but did not in a trial. */
  certainty: 'known' | 'rehearsed' | 'blind';
  /** Undo would take back all that the command does. */
  full: boolean;
  /** For a run in a sandbox: where it may write. */
  sandbox?: Confinement;
}

/** The effects with globs and searches turned into the names that they match now. */
interface Concrete {
  effects: Effects;
  operations: FileOperations;
  world: World;
}

export interface Impact {
  concrete: Concrete;
  preview: Preview | undefined;
  coverage: Coverage;
  /** What the rehearsal wrote to. */
  touched: Touched[];
  /** A rehearsal ran to its end. */
  wasRehearsed: boolean;
}

const MOST_COMPARED = 50;

/** Past this, only the folders are asked for their ACL. */
const MOST_PROBED_FILES = 2000;

function concrete(proposal: Proposal, { world, settings }: Session): Concrete {
  const { origin } = proposal;
  const looking = { ...world, trusted: settings.rules.trust, replay: replayer(world.cwd) };
  const effects = effectsOf(workOf(proposal), looking);
  if (origin?.isFolderUnsure || origin?.isUnread) effects.complete = false;
  ruleOutGitLinks(effects);
  return { effects, operations: new FileOperations(effects), world: looking };
}

function guessesFor(proposal: Proposal, { effects, world }: Concrete): Root[] {
  if (effects.complete || proposal.origin?.folders?.length === 0) return [];
  if (proposal.origin?.skipsUnknownCode && !effects.files.some((file) => isChange(file) && file.unsure)) return [];
  const { definitions, folders = [world.cwd] } = proposal.origin ?? {};
  const inFunctions = definitions
    ? analyse([definitions, ...commandsOf(proposal.plan)], { ...world, replay: undefined })
    : undefined;
  return guessedRoots(effects, inFunctions, folders, world);
}

function coverageOf(
  proposal: Proposal,
  known: Concrete,
  trial: { touched: Touched[]; whole: boolean },
  session: Session,
): Coverage {
  const { effects, operations } = known;
  if (session.sandbox) return sandboxCoverage(effects, session, session.sandbox.network);
  const more: Additions = {
    touched: trial.touched,
    carried: operations.carried,
    guessed: guessesFor(proposal, known),
    omitted: effects.files.flatMap((file) => (proposal.origin?.omits?.(file) && !file.glob && file.path) || []),
  };
  const named = scopeOf(effects, more, session.world);
  const { roots = named, survey } =
    session.settings.auto_snapshot && named.length > 0
      ? surveyScope(named, operations, session, isAgent(proposal.origin?.by))
      : {};
  // A whole trial has shown where such an effect really falls.
  for (const { path, divertible } of trial.whole ? [] : effects.files)
    if (divertible && path) survey?.gaps.push({ path, why: 'diverted' });
  const realms = [
    ...effects.consequences.map(({ realm }) => realm),
    ...(effects.files.some((file) => file.elsewhere && isChange(file)) ? ['network' as const] : []),
  ];
  // Undo knows the files as they are when the command returns.
  const later = roots.length > 0 && effects.leavesJobs ? (['background-writes'] as const) : [];
  const unnamed = effects.complete || more.guessed.length > 0 ? [] : (['unnamed-files'] as const);
  const beyond = [...new Set(realms.filter((realm) => realm !== 'files')), ...later, ...unnamed].map((kind) => ({
    kind,
  }));
  const certainty = more.guessed.length === 0 ? 'known' : trial.whole ? 'rehearsed' : 'blind';
  const allSaved = survey ? survey.gaps.length === 0 : roots.length === 0;
  return { roots, survey, beyond, certainty, full: allSaved && certainty === 'known' && beyond.length === 0 };
}

/** The impact as the files are now, which may not be as they were when `shown` was made. It has no preview. */
export function impactNow(proposal: Proposal, shown: Impact | undefined, session: Session): Impact {
  const [now, touched] = [concrete(proposal, session), shown?.touched ?? []];
  const coverage = coverageOf(proposal, now, { touched, whole: shown?.wasRehearsed ?? false }, session);
  return { concrete: now, preview: undefined, coverage, touched, wasRehearsed: shown?.wasRehearsed ?? false };
}

function worthRehearsing({ effects, operations }: Concrete, watched: boolean): boolean {
  // The sandbox has no network, other processes or other users, so such a trial would only mislead.
  const reachesOut = effects.consequences.some(({ realm }) => realm !== 'files' && realm !== 'shell');
  const changes = effects.files.filter(isChange);
  if (
    effects.network ||
    (reachesOut && effects.complete) ||
    effects.programs.some(({ program }) => hasTrait(program, 'elevates'))
  )
    return false;
  // A question would get no answer there, and the trial would show less than a yes will do.
  if (effects.asks) return false;
  // How far a copy of a folder into itself gets depends on the order of its names, which an overlay changes.
  const isInSource = ({ program, path = '', tree, manner }: FileEffect): boolean =>
    Boolean(tree && !manner) &&
    effects.files.some(
      (read) =>
        read.action === 'read' &&
        read.tree &&
        read.program === program &&
        read.path &&
        path !== read.path &&
        isWithin(path, read.path),
    );
  if (changes.slice(0, MOST_COMPARED).some(isInSource)) return false;
  // An overlay can rename a folder only by copying all of it.
  if (changes.length === operations.carried.size * 2 && [...operations.carried.keys()].some(isDirectory)) return false;
  // With nobody to read the preview, a trial is worth its time only where it could add to the scope.
  return (
    !effects.complete || changes.some(({ program, divertible }) => watched || divertible || !isPredictable(program))
  );
}

function previewOf(proposal: Proposal, { effects, world }: Concrete): Preview | undefined {
  const changesFiles = !effects.complete || proposal.effects.files.some((file) => isChange(file) && !file.elsewhere);
  return changesFiles ? previewFromEffects(effects, world) : undefined;
}

/** The preview from reading the command, if it changes any file. */
export function previewByReading(proposal: Proposal, session: Session): Preview | undefined {
  return previewOf(proposal, concrete(proposal, session));
}

/** The existing files that it would change without naming them. Always by reading, so that two counts compare. */
export function reachOf(proposal: Proposal, { preview, concrete: known }: Impact): string[] {
  const named = new Set(proposal.effects.files.flatMap(({ path, glob }) => (glob ? [] : [path])));
  const { items = [] } = (preview?.kind === 'effects' ? preview : previewOf(proposal, known)) ?? {};
  return items.filter(({ status, path }) => status !== 'created' && !named.has(path)).map(({ path }) => path);
}

/** In a rehearsal, what has an ACL for another user cannot be changed, and `rm -f` does not even say so. */
function withAclLimit(rehearsal: Rehearsal, { survey }: Coverage): Rehearsal {
  const all = survey ? [...surveyed(survey)] : [];
  const probed = all.length > MOST_PROBED_FILES ? all.filter(({ kind }) => kind === 'folder') : all;
  if (!anyHasAcl(probed.map(({ path }) => path))) return rehearsal;
  return { ...rehearsal, hindered: true, incomplete: [...rehearsal.incomplete, { kind: 'rehearsal-acl' }] };
}

/** `watched` says that someone will read the preview before the command runs. It must not be blocked. */
export async function impactOf(proposal: Proposal, session: Session, watched: boolean): Promise<Impact> {
  const known = concrete(proposal, session);
  const { effects, world } = known;
  // A rehearsal would show writes that the sandbox refuses.
  const tries = session.settings.rehearse && !session.sandbox && !proposal.work && worthRehearsing(known, watched);
  const tried: Rehearsal | undefined = tries
    ? await (await import('../preview/rehearsal/rehearse.ts')).rehearse(commandsOf(proposal.plan), effects, world)
    : undefined;
  const touched = tried?.touched ?? [];
  const coverageIf = (whole: boolean): Coverage => coverageOf(proposal, known, { touched, whole }, session);
  const first = coverageIf(tried?.incomplete.length === 0);
  const rehearsal = tried && withAclLimit(tried, first);
  const wasRehearsed = rehearsal?.incomplete.length === 0;
  const impact = { concrete: known, coverage: rehearsal === tried ? first : coverageIf(false), touched, wasRehearsed };
  if (rehearsal && !(rehearsal.hindered && effects.complete)) return { ...impact, preview: rehearsal };
  return { ...impact, preview: previewOf(proposal, known) };
}
