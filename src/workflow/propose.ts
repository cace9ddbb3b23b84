// From a request to a task for the path.
import { readCard } from '../context/card.ts';
import { contextFor } from '../context/context.ts';
import { Cancelled } from '../core/errors.ts';
import type { Plan } from '../core/plan.ts';
import { age } from '../core/words.ts';
import { advise } from '../model/advice.ts';
import { connect } from '../model/connect.ts';
import type { Choice } from '../planner/choose.ts';
import type { Candidate } from '../planner/examine.ts';
import { Planner } from '../planner/planner.ts';
import type { Notes, Proposal, Session } from './front.ts';
import { lastExchange, recall } from './memory.ts';
import type { Task } from './prepare.ts';
import { assess } from './proposal.ts';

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

const MOST_ROUNDS_OF_QUESTIONS = 3;

function proposalFor(plan: Plan, request: Request, session: Session): Proposal {
  const { text, query = text, piped, corrects, adapt } = request;
  return { ...assess(query, adapt?.(plan) ?? plan, session), unrepeatable: corrects !== undefined || piped !== '' };
}

/** Asks the model. With `asksUser`, its questions are put to the user until there is a command. */
export async function converse(
  request: Request,
  session: Session,
  asksUser: boolean,
  from?: { plan: Plan; words: string },
): Promise<Task> {
  const { front, settings, world } = session;
  const [card, model] = await Promise.all([readCard(world.cwd), connect(settings, front)]);
  advise(model, 'commands', settings, front);
  const context = contextFor(request.text, card, request.piped, model.remoteHost !== undefined);
  const earlier = settings.memory && !request.corrects ? lastExchange(request.text) : undefined;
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

  const noted = ({ checked, mends, doubts }: Candidate<Proposal>): Proposal => ({
    ...checked,
    notes: { mends, doubts: doubts.map(({ text }) => text) },
    unrepeatable: checked.unrepeatable || earlier !== undefined,
  });
  const drafted = async (work: () => Promise<Choice<Proposal>>): Promise<Proposal> => {
    front.drafting('');
    const { best, runnerUp } = await work().finally(() => front.drafting(undefined));
    return { ...noted(best), runnerUp: runnerUp && noted(runnerUp) };
  };
  const settled = async (first: () => Promise<Choice<Proposal>>): Promise<Proposal> => {
    let proposal = await drafted(first);
    for (let round = 0; asksUser && proposal.plan.clarification_needed && round < MOST_ROUNDS_OF_QUESTIONS; round++) {
      const answers: string[] = [];
      for (const question of proposal.plan.clarification_needed) answers.push(await front.answer(question));
      if (answers.every((answer) => answer === '')) throw new Cancelled();
      const asked = proposal.plan;
      proposal = await drafted(() => planner.continueFrom(asked, answers.join('; ')));
    }
    return proposal;
  };
  const revise = (plan: Plan, words: string): Promise<Proposal> => settled(() => planner.continueFrom(plan, words));
  return { proposal: await (from ? revise(from.plan, from.words) : settled(() => planner.propose())), revise };
}

/** A plan that needed no model. The model is reached only if the user turns to it. */
export function shortcut(plan: Plan, notes: Notes, request: Request, session: Session): Task {
  let later: Task | undefined;
  const turnToModel = async (from?: { plan: Plan; words: string }): Promise<Proposal> => {
    later = await converse(request, session, true, from);
    return later.proposal;
  };
  return {
    proposal: { ...proposalFor(plan, request, session), notes },
    revise: (current, words) => later?.revise?.(current, words) ?? turnToModel({ plan: current, words }),
    askModel: () => turnToModel(),
  };
}

/** The plan for a request: from the history if it has been run here before, and otherwise from the model. */
export async function answer(request: Request, session: Session, asksUser: boolean): Promise<Task> {
  const known = session.settings.memory && !request.piped ? recall(request.text, session.world.cwd) : undefined;
  const source = known && `your history, ${age(known.timestamp)}`;
  const recalled = known && shortcut(known.plan, { mends: [], doubts: [], source }, request, session);
  if (recalled && (!request.searchOnly || recalled.proposal.verdict.readOnly)) return recalled;
  return converse(request, session, asksUser);
}
