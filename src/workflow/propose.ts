// From a request to a plan with its verdict.
import { gatherContext } from '../context/context.ts';
import { Cancelled, DriftError, EXIT } from '../core/errors.ts';
import { commandsOf, type Plan } from '../core/plan.ts';
import { age } from '../core/words.ts';
import { connect } from '../model/connect.ts';
import type { Candidate } from '../planner/examine.ts';
import { Planner } from '../planner/planner.ts';
import { check } from '../safety/check.ts';
import type { Notes, Proposal, Session } from './front.ts';
import { lastExchange, recall } from './memory.ts';

export interface Request {
  text: string;
  piped: string;
  searchOnly: boolean;
  /** The failed command that the request is to correct. */
  corrects?: string;
}

export interface Conversation {
  plan: Plan;
  revise(plan: Plan, words: string): Promise<Plan>;
  /** What was mended in a plan of the model's, and what is doubtful about it. */
  notesOn(plan: Plan): Notes | undefined;
  /** Present where the plan did not come from the model. */
  askModel?(): Promise<Plan>;
  /** The same request would not call for the same command again. */
  unrepeatable?: boolean;
}

const MOST_ROUNDS_OF_QUESTIONS = 3;

/** The plan's risk is the checker's, whatever the model said. */
export function assess(query: string, plan: Plan, { world, settings }: Session): Proposal {
  const checked = check(commandsOf(plan), world, settings.rules);
  const { risk } = checked.verdict;
  return { ...checked, query, plan: { ...plan, risk: risk === 'blocked' ? 'high' : risk } };
}

export function questionError({ clarification_needed: questions = [] }: Plan): DriftError {
  const asked = questions.map(({ question, options }) =>
    options?.length ? `${question} (${options.join(', ')})` : question,
  );
  return new DriftError(`The model asks: ${asked.join(' ')}`, 'Put the answer in the request.');
}

/** Asks the model. With `asksUser`, its questions are put to the user until there is a command. */
export async function converse(
  request: Request,
  session: Session,
  asksUser: boolean,
  from?: { plan: Plan; words: string },
): Promise<Conversation> {
  const { front, settings, world } = session;
  const [context, model] = await Promise.all([
    gatherContext(request.text, world.cwd, request.piped),
    connect(settings, front),
  ]);
  const earlier = settings.memory && !request.corrects ? lastExchange(request.text) : undefined;
  const onCommand = front.interactive ? (soFar: string): void => front.drafting(soFar) : undefined;
  const planner = new Planner(model, settings, {
    request: request.text,
    context,
    world,
    searchOnly: request.searchOnly,
    corrects: request.corrects,
    earlier,
    instructions: settings.instructions,
    onCommand,
  });

  const notes = new WeakMap<Plan, Notes>();
  const drafted = async (work: () => Promise<Candidate>): Promise<Plan> => {
    front.drafting('');
    const { plan, mends, doubts } = await work().finally(() => front.drafting(undefined));
    notes.set(plan, { mends, doubts: doubts.map(({ text }) => text) });
    return plan;
  };
  const settled = async (first: () => Promise<Candidate>): Promise<Plan> => {
    let plan = await drafted(first);
    for (let round = 0; asksUser && plan.clarification_needed && round < MOST_ROUNDS_OF_QUESTIONS; round++) {
      const answers: string[] = [];
      for (const question of plan.clarification_needed) answers.push(await front.answer(question));
      if (answers.every((answer) => answer === '')) throw new Cancelled();
      const asked = plan;
      plan = await drafted(() => planner.continueFrom(asked, answers.join('; ')));
    }
    return plan;
  };
  const revise = (plan: Plan, words: string): Promise<Plan> => settled(() => planner.continueFrom(plan, words));
  return {
    plan: await (from ? revise(from.plan, from.words) : settled(() => planner.propose())),
    revise,
    notesOn: (plan) => notes.get(plan),
    unrepeatable: request.piped !== '' || earlier !== undefined,
  };
}

/** A plan that needed no model. The model is reached only if the user turns to it. */
export function shortcut(plan: Plan, notes: Notes, request: Request, session: Session): Conversation {
  let later: Conversation | undefined;
  const turnToModel = async (from?: { plan: Plan; words: string }): Promise<Plan> => {
    later = await converse(request, session, true, from);
    return later.plan;
  };
  return {
    plan,
    revise: (current, words) => later?.revise(current, words) ?? turnToModel({ plan: current, words }),
    askModel: () => turnToModel(),
    notesOn: (current) => (current === plan ? notes : later?.notesOn(current)),
  };
}

/** The plan for a request: from the history if it has been run here before, and otherwise from the model. */
export async function answer(request: Request, session: Session, asksUser: boolean): Promise<Conversation> {
  const known = session.settings.memory && !request.piped ? recall(request.text, session.world.cwd) : undefined;
  if (!known || (request.searchOnly && !assess(request.text, known.plan, session).verdict.readOnly))
    return converse(request, session, asksUser);
  return shortcut(
    known.plan,
    { mends: [], doubts: [], source: `your history, ${age(known.timestamp)}` },
    request,
    session,
  );
}

export function refusalOf({ verdict }: Proposal, searchOnly: boolean = false): DriftError | undefined {
  if (verdict.risk === 'blocked')
    return new DriftError(
      'This command is blocked, and nothing was run.',
      'If you mean it, you can still type it yourself.',
      EXIT.refused,
    );
  if (!searchOnly || verdict.readOnly) return undefined;
  return new DriftError(
    '`drift find` runs only what is proved read-only, and this is not.',
    'Ask with plain `drift` to review it.',
    EXIT.refused,
  );
}
