// From a request to a task for the path.

import type { Settings } from '../config/schema.ts';
import { objects, pointsBack } from '../context/back-references.ts';
import { contextFor } from '../context/context.ts';
import { readFolderSummary } from '../context/folder-summary.ts';
import { Cancelled } from '../core/errors.ts';
import { type Plan, planOf } from '../core/plan.ts';
import { age } from '../core/words.ts';
import { typedForm } from '../effects/record-call.ts';
import { isSmall, type Model } from '../model/model.ts';
import { advise, adviseOfUpgrades } from '../model/selection/advice.ts';
import { strongerProfile } from '../model/selection/profiles.ts';
import { hasFailed } from '../planner/choose.ts';
import { weightOf } from '../planner/doubt-kinds.ts';
import { missingPaths } from '../planner/doubts.ts';
import type { Candidate } from '../planner/examine.ts';
import { Planner } from '../planner/planner.ts';
import { finalAnswer, firstAnswer, type Planning } from './first-answer.ts';
import { connectOrChoose } from './first-model.ts';
import type { Notes, Proposal, Session } from './front.ts';
import { correctionsNear, lastExchange, objectTo, recall } from './memory.ts';
import type { Task } from './prepare.ts';
import { assess } from './proposal.ts';
import { deletionFacts, latelyDeleted, recordCallFor, recordExamples } from './record-questions.ts';
import { terminalFor } from './terminal-context.ts';

export interface Request {
  text: string;
  /** What the history keeps, if not the text. */
  query?: string;
  piped: string;
  searchOnly: boolean;
  /** The failed command that the request is to correct. */
  corrects?: string;
  /** Turns a plan for bash into what will really be checked, shown and run. */
  adapt?: ((plan: Plan) => Plan) | undefined;
}

/** A conversation with one model. */
interface Talk extends Task {
  model: Model;
}

const MOST_ROUNDS_OF_QUESTIONS = 3;

function proposalFor(plan: Plan, request: Request, session: Session): Proposal {
  const { text, query = text, piped, corrects, adapt } = request;
  return { ...assess(query, adapt?.(plan) ?? plan, session), unrepeatable: corrects !== undefined || piped !== '' };
}

/** Asks the model. With `asksUser`, its questions are put to the user until there is a command. */
async function converse(
  request: Request,
  session: Session,
  asksUser: boolean,
  from?: { plan: Plan; words: string },
): Promise<Talk> {
  const { front, settings, world } = session;
  // Whoever has a stronger model at hand may not want a download.
  const agreeToDownload = (question: string): Promise<void> =>
    adviseOfUpgrades(undefined, settings, front).then(() => front.agreeToDownload(question));
  const [card, model] = await Promise.all([
    readFolderSummary(world.cwd),
    connectOrChoose(session, { ...front, agreeToDownload }),
  ]);
  advise(model, 'commands', settings, front);
  await adviseOfUpgrades(model, settings, front);
  const terminal = request.piped || request.corrects ? '' : await terminalFor(request.text, model, session);
  const context = { ...contextFor(request.text, card, request.piped, model.remoteHost !== undefined), terminal };
  const earlier = settings.memory && !request.corrects && pointsBack(request.text) ? lastExchange() : undefined;
  if (earlier && objects(request.text)) objectTo(earlier.request, earlier.plan, session);
  const remembers = settings.memory && !request.corrects;
  if (remembers) context.facts.push(...deletionFacts(request.text, isSmall(model), latelyDeleted(world)));
  context.learned = [
    ...(remembers && isSmall(model) ? recordExamples(request.text) : []),
    ...(remembers && !model.remoteHost ? await correctionsNear(request.text) : []),
  ];
  const planner = new Planner(model, settings, {
    request: request.text,
    context,
    world,
    searchOnly: request.searchOnly,
    corrects: request.corrects,
    earlier,
    check: (plan) => proposalFor(plan, request, session),
    reporter: front,
    onCommand: front.interactive ? (soFar) => front.drafting(soFar) : undefined,
  });

  const noted = (candidate: Candidate<Proposal>): Proposal => {
    const { checked, corrections, doubts } = candidate;
    // From the history it would come back without its doubt, and a wrong command can exit with 0.
    const isFaulty = doubts.some((doubt) => weightOf(doubt) > 1);
    return {
      ...checked,
      notes: { corrections, doubts, hasFailed: hasFailed(candidate) },
      unrepeatable: checked.unrepeatable || isFaulty || earlier !== undefined || terminal !== '',
    };
  };
  // Only a person who is about to be asked gains from an early answer.
  const showsEarly = asksUser && front.showsUpdates && !session.consent.yes && !settings.dry_run;
  const drafted = (work: Planning): Promise<Proposal> => {
    front.drafting('');
    return (showsEarly ? firstAnswer(work, noted) : finalAnswer(work, noted)).finally(() => front.drafting(undefined));
  };
  const settled = async (first: Planning): Promise<Proposal> => {
    let proposal = await drafted(first);
    for (let round = 0; asksUser && proposal.plan.clarification_needed && round < MOST_ROUNDS_OF_QUESTIONS; round++) {
      const answers: string[] = [];
      for (const question of proposal.plan.clarification_needed) answers.push(await front.answer(question));
      if (answers.every((answer) => answer === '')) throw new Cancelled();
      const asked = proposal.plan;
      proposal = await drafted((interim) => planner.continueFrom(asked, answers.join('; '), interim));
    }
    return proposal;
  };
  const revise = (plan: Plan, words: string): Promise<Proposal> =>
    settled((interim) => planner.continueFrom(plan, words, interim));
  return {
    proposal: await (from ? revise(from.plan, from.words) : settled((interim) => planner.propose(interim))),
    revise,
    model,
  };
}

/** A task whose plan can be revised, or asked of the model anew, or of the stronger one. `current` is its talk so far. */
function taskFrom(proposal: Proposal, request: Request, session: Session, current?: Talk): Task {
  const revisions: string[] = [];
  let [talk, speaker] = [current, session];
  const turnToModel = async (asked: Request, from?: { plan: Plan; words: string }): Promise<Proposal> => {
    talk = await converse(asked, speaker, true, from);
    return talk.proposal;
  };
  const task: Task = {
    proposal,
    revise(plan, words) {
      revisions.push(words);
      return talk?.revise?.(plan, words) ?? turnToModel(request, { plan, words });
    },
    askModel: () => turnToModel(request),
  };
  const askProfile = async (profile: string, settings: Settings): Promise<Proposal> => {
    const [before, text] = [speaker, [request.text, ...revisions].join('; ')];
    speaker = { ...session, settings: { ...settings, profile } };
    const answered = await turnToModel({ ...request, text, query: request.query ?? request.text }).catch(
      (error: unknown) => {
        speaker = before;
        throw error;
      },
    );
    task.stronger = undefined;
    return answered;
  };
  const keyFor = (settings: Settings): Task['stronger'] => {
    const stronger = strongerProfile(settings);
    return stronger && { label: `${stronger.name} (${stronger.host})`, ask: () => askProfile(stronger.name, settings) };
  };
  const setUpAndAsk = async (): Promise<Proposal> => {
    const settings = await (await import('./stronger.ts')).setUpStronger(session, talk?.model);
    task.stronger = keyFor(settings);
    return askProfile(settings.stronger, settings);
  };
  const isLocal = current !== undefined && !current.model.remoteHost && !process.env.DRIFT_LOAN;
  task.stronger =
    keyFor(session.settings) ??
    (isLocal ? { label: 'a stronger model', isOnlyForDoubts: true, ask: setUpAndAsk } : undefined);
  return task;
}

/** A plan from the model. With `from`, it is a change to that plan. */
export async function conversation(
  request: Request,
  session: Session,
  asksUser: boolean,
  from?: { plan: Plan; words: string },
): Promise<Task> {
  const talk = await converse(request, session, asksUser, from);
  const whole = from ? { ...request, text: `${request.text}; ${from.words}` } : request;
  return taskFrom(talk.proposal, whole, session, talk);
}

/** A plan that needed no model. The model is reached only if the user turns to it. */
export function shortcut(plan: Plan, notes: Notes, request: Request, session: Session, isLearned?: boolean): Task {
  return taskFrom({ ...proposalFor(plan, request, session), notes, isLearned }, request, session);
}

/** The plan for a request: from the history if it has been run here before, and otherwise from the model. */
export async function answer(request: Request, session: Session, asksUser: boolean): Promise<Task> {
  const remembers = session.settings.memory && !request.piped;
  const call = remembers && !request.searchOnly ? recordCallFor(request.text, session.world) : undefined;
  if (call) {
    const plan = planOf(typedForm(call, { ...session.world, shell: 'bash' }));
    return shortcut(plan, { corrections: [], doubts: [], source: "Drift's records" }, request, session);
  }
  for (const { plan, timestamp, isCorrection } of remembers ? await recall(request.text, session.world.cwd) : []) {
    const source = `your ${isCorrection ? 'own correction' : 'history'}, ${age(timestamp)}`;
    const recalled = shortcut(plan, { corrections: [], doubts: [], source }, request, session, isCorrection);
    const { verdict, effects } = recalled.proposal;
    if ((verdict.readOnly || !request.searchOnly) && !(isCorrection && missingPaths(effects).length > 0))
      return recalled;
  }
  return conversation(request, session, asksUser);
}
