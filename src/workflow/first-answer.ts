// Further attempts keep nobody waiting: the first answer is shown, and they go on while the person reads it.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Choice, canRun, textOf } from '../planner/choose.ts';
import type { Candidate } from '../planner/examine.ts';
import type { Interim } from '../planner/planner.ts';
import type { Proposal } from './front.ts';

export type Planning = (interim?: Interim<Proposal>) => Promise<Choice<Proposal>>;
type Noted = (candidate: Candidate<Proposal>) => Proposal;

/** A model that settles within this time is waited for, which spares the person a choice. */
const QUICK_MS = 250;

const proposalOf = ({ best, runnerUp }: Choice<Proposal>, noted: Noted): Proposal => ({
  ...noted(best),
  runnerUp: runnerUp && noted(runnerUp),
});

export const finalAnswer = async (plan: Planning, noted: Noted): Promise<Proposal> => proposalOf(await plan(), noted);

/** `drift find` would refuse one that may change something, and so end the request. */
const canBeShown = (candidate: Candidate): boolean =>
  canRun(candidate) && !candidate.doubts.some(({ kind }) => kind === 'not-a-search');

/** The proposal for the command that is shown, as things stand after all attempts. */
function afterAttempts(shown: Candidate<Proposal>, choice: Choice<Proposal>, noted: Noted): Proposal {
  if (textOf(choice.best) === textOf(shown)) return proposalOf(choice, noted);
  if (!canBeShown(choice.best)) return noted(shown);
  const better = noted(choice.best);
  return { ...noted(shown), runnerUp: { ...better, notes: better.notes && { ...better.notes, isBetter: true } } };
}

export async function firstAnswer(plan: Planning, noted: Noted): Promise<Proposal> {
  const stopper = new AbortController();
  let onChoice: Interim<Proposal>['onChoice'] = () => {};
  let latest: Candidate<Proposal>;
  const early = new Promise<void>((resolve) => {
    onChoice = ({ best }) => {
      if (!canBeShown(best)) return;
      latest = best;
      resolve();
    };
  });
  const final = plan({ onChoice, signal: stopper.signal });
  const first = await Promise.race([final, early.then(() => sleep(QUICK_MS)).then(() => latest)]);
  if ('best' in first) return proposalOf(first, noted);
  const settled = final.then((choice) => afterAttempts(first, choice, noted));
  const stop = (): Promise<Proposal> => {
    stopper.abort();
    return settled;
  };
  return { ...noted(first), further: { settled, stop } };
}
