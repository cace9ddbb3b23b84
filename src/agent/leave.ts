// Changes that need no question: kinds of command that the user has allowed, and in auto mode all that undo covers.
import { parse } from 'unbash';
import { isWithin } from '../core/paths.ts';
import { commandsOf } from '../core/plan.ts';
import { isChange } from '../effects/effects.ts';
import { commandLine } from '../effects/quote.ts';
import { eachNode } from '../effects/syntax.ts';
import { mayBeProject, type World } from '../effects/world.ts';
import { does, type Invocation, readingOf, runsWhatItIsGiven, SHELL } from '../programs/facts.ts';
import { check } from '../safety/check.ts';
import { runsLater } from '../safety/runs-later.ts';
import type { Offer, Proposal } from '../workflow/front.ts';
import { concernAboutCommand } from './confinement.ts';
import { concernAbout } from './project.ts';
import { projectAt } from './projects.ts';
import type { Workplace } from './tools/tool.ts';

/** The program and its subcommand. A task runner's task counts as one: `npm run build` says nothing of `npm run deploy`. */
function kindOf(invocation: Invocation): string | undefined {
  const reading = readingOf(invocation);
  if (!reading || reading.stray || runsWhatItIsGiven(invocation)) return undefined;
  const { subcommand, subcommandAt, flags, operands, words, entry } = reading;
  // An option before the subcommand can point the program at other code or another place.
  if ((subcommandAt[0] ?? 0) > 0 || flags.some(({ known }) => !known && !entry.traits.has('passes-flags')))
    return undefined;
  const named = subcommand.length === 0 ? operands : subcommand[0]?.startsWith('run') ? operands.slice(0, 1) : [];
  const tasks = reading.does('runs-tasks') ? named.map((index) => words[index] as string) : [];
  return commandLine([invocation.program, ...subcommand, ...tasks]);
}

function isHarmless({ program, args }: Invocation, world: World): boolean {
  const { verdict, effects } = check([commandLine([program, ...args])], world);
  return verdict.readOnly && !effects.network;
}

/** Undefined unless the line is only a chain of known programs, none of which starts another. */
function kindsIn({ plan, effects }: Proposal, world: World): string[] | undefined {
  const written: (string | undefined)[] = [];
  eachNode(parse(commandsOf(plan).join('\n')), (node) => node.type === 'Command' && written.push(node.name?.text));
  const { programs, files, leavesJobs } = effects;
  const isAsWritten = written.join(' ') === programs.map(({ program }) => program).join(' ');
  const isShadowed = programs.some(({ program }) => world.habits?.functions.includes(program));
  if (!isAsWritten || isShadowed || leavesJobs || files.some((file) => file.program === SHELL && isChange(file)))
    return undefined;
  const kinds = programs.filter((invocation) => !isHarmless(invocation, world)).map(kindOf);
  return kinds.length > 0 && kinds.every((kind) => kind !== undefined) ? [...new Set(kinds)] : undefined;
}

/** What neither kind of leave goes beyond. */
async function isOrdinary({ proposal, outlook }: Offer, { root, session: { world } }: Workplace): Promise<boolean> {
  const effects = outlook?.concrete.effects ?? proposal.effects;
  const changes = effects.files.filter(isChange);
  const named = changes.flatMap(({ path, link, otherwise }) =>
    [path, link, otherwise].filter((one) => one !== undefined),
  );
  const reached = (outlook?.preview?.items ?? []).flatMap(({ path, to = path }) => [path, to]);
  return (
    proposal.verdict.risk !== 'high' &&
    changes.every(({ path, unsure, elsewhere }) => path !== undefined && !unsure && !elsewhere) &&
    !named.some((path) => concernAbout(path, root, world)) &&
    !reached.some((path) => isWithin(path, root) && concernAbout(path, root, world)) &&
    ![...named, ...reached].some((path) => runsLater(path, root, world)) &&
    !effects.programs.some((invocation) => does(invocation, 'configures')) &&
    (proposal.isStandIn === true || !(await concernAboutCommand(proposal, root, world)))
  );
}

/** The kinds of command in the offer, if the user can allow them for good. */
export async function allowableKinds(offer: Offer, place: Workplace): Promise<string[] | undefined> {
  const kinds = offer.proposal.isStandIn ? undefined : kindsIn(offer.proposal, place.session.world);
  return kinds && (await isOrdinary(offer, place)) ? kinds : undefined;
}

function isWhollyUndoable({ outlook, proposal }: Offer, { root, session: { world } }: Workplace): boolean {
  const { incomplete = [], items = [] } = outlook?.preview ?? {};
  return (
    outlook?.coverage.full === true &&
    !proposal.effects.network &&
    mayBeProject(root, world) &&
    incomplete.length === 0 &&
    items.every(({ path, to = path }) => isWithin(path, root) && isWithin(to, root))
  );
}

export async function hasLeave(offer: Offer, place: Workplace): Promise<boolean> {
  if (place.session.settings.chat_auto && isWhollyUndoable(offer, place)) return isOrdinary(offer, place);
  const { allowed = [] } = projectAt(place.root);
  const kinds = allowed.length > 0 ? await allowableKinds(offer, place) : undefined;
  return kinds?.every((kind) => allowed.includes(kind)) ?? false;
}
