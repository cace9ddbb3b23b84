// Changes that need no question: kinds of command that the user has allowed, and in auto mode all that undo covers.

import { resolve } from 'node:path';
import { childrenOf, statOf } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import { type FileEffect, isChange, type ProgramCall } from '../../effects/effects.ts';
import { physicalPath } from '../../effects/files/locate.ts';
import { repositoryAt } from '../../effects/files/repository.ts';
import { isSecretPath } from '../../effects/files/secrets.ts';
import { commandLine } from '../../effects/shell/quote.ts';
import { isKnown } from '../../effects/shell/value.ts';
import { mayBeProject, type World } from '../../effects/world.ts';
import { type Item, treeOf } from '../../preview/preview.ts';
import { does, type Invocation, readingOf, runsWhatItIsGiven, SHELL } from '../../programs/facts.ts';
import { git } from '../../runner/git.ts';
import { commandConcern, pathConcern } from '../../safety/exposure.ts';
import { runsLater } from '../../safety/runs-later.ts';
import { redact } from '../../secrets/redact.ts';
import type { Offer, Proposal } from '../../workflow/front.ts';
import type { Workspace } from '../tools/tool.ts';
import { projectAt } from './project-settings.ts';

/**
 * The program and its subcommand. For a task runner, the task and each option with a value count too, because
 * `make test` says nothing about `make deploy` or `make -f other`. So does any option that the entry does not know.
 */
function kindOf(invocation: Invocation): string | undefined {
  const reading = readingOf(invocation);
  if (!reading || reading.unexpected || runsWhatItIsGiven(invocation)) return undefined;
  const { subcommand, subcommandAt, flags, operands, words, entry } = reading;
  const isBuildTool = subcommand.length === 0 && reading.does('unknown') && !entry.traits.has('only-named');
  const runsTasks = isBuildTool || reading.does('runs-tasks');
  const telling = flags.filter(({ known, values }) => !known || (runsTasks && values.length > 0));
  const isFed = telling.some(({ values }) => values.some((span) => /^(-|\/dev\/.*)$/.test(reading.textOf(span))));
  // An option before the subcommand can point the program at other code or another place.
  if ((subcommandAt[0] ?? 0) > 0 || isFed) return undefined;
  const tasks = !runsTasks
    ? []
    : subcommand.length === 0
      ? operands
      : operands.slice(0, subcommand[0]?.startsWith('run') ? 1 : 0);
  const kept = new Set([
    ...subcommandAt,
    ...tasks,
    ...telling.flatMap(({ index, values }) => [index, ...values.map((span) => span.index)]),
  ]);
  const kind = commandLine([invocation.program, ...words.filter((_, index) => kept.has(index))]);
  // A kind is stored, so one that holds a secret can only be allowed once.
  return redact(kind) === kind ? kind : undefined;
}

/** Undefined unless the line is only a chain of known programs, none of which starts another. */
function kindsIn({ effects: { programs, files, leavesJobs } }: Proposal, world: World): string[] | undefined {
  const isPlain = ({ program, isDirect, words }: ProgramCall): boolean =>
    isDirect && !world.shellOptions?.functions.includes(program) && words.every(isKnown);
  if (!programs.every(isPlain) || leavesJobs || files.some((file) => file.program === SHELL && isChange(file)))
    return undefined;
  const kinds = programs.filter(({ onlyReads }) => !onlyReads).map(kindOf);
  return kinds.length > 0 && kinds.every((kind) => kind !== undefined) ? [...new Set(kinds)] : undefined;
}

/** Where git's hooks and the project's other sensitive files really are, since each may be a link to an ordinary name. */
async function sensitivePlaces(root: string, world: World): Promise<string[]> {
  const { data } = repositoryAt(root) ?? {};
  const configured = data && (await git(root, ['config', '--type=path', 'core.hooksPath'], 5000))?.trim();
  const hooks = data ? [resolve(root, configured || `${data}/hooks`)] : [];
  const inside = (folder: string): string[] => childrenOf(folder).map((name) => `${folder}/${name}`);
  const own = inside(root).filter((path) => runsLater(path, root, world) || isSecretPath(path));
  return [...hooks, ...hooks.flatMap(inside), ...own].map((path) => physicalPath(path));
}

/** A folder that is moved takes all that is in it to new names. */
function pathsOf({ path, to }: Item): string[] {
  return to === undefined
    ? [path]
    : [...treeOf(path)].flatMap((inner) => [inner.path, to + inner.path.slice(path.length)]);
}

/** The file has another name, which may be anywhere. */
function writesThroughHardLink({ action, path = '' }: FileEffect): boolean {
  const stats = action === 'delete' || action === 'move' ? undefined : statOf(path);
  return stats?.isFile() === true && stats.nlink > 1;
}

/** What neither kind of permission goes beyond. */
async function isOrdinary({ proposal, impact }: Offer, { root, session: { world } }: Workspace): Promise<boolean> {
  const effects = impact?.concrete.effects ?? proposal.effects;
  const changes = effects.files.filter(isChange);
  const named = changes.flatMap(({ path, link, otherwise }) =>
    [path, link, otherwise].filter((one) => one !== undefined),
  );
  const reached = (impact?.preview?.items ?? []).flatMap(pathsOf);
  const sensitive = await sensitivePlaces(root, world);
  return (
    proposal.verdict.risk !== 'high' &&
    changes.every(({ path, unsure, elsewhere }) => path !== undefined && !unsure && !elsewhere) &&
    !named.some((path) => pathConcern(path, root, world)) &&
    !reached.some((path) => isWithin(path, root) && pathConcern(path, root, world)) &&
    ![...named, ...reached].some(
      (path) => runsLater(path, root, world) || sensitive.some((place) => isWithin(path, place)),
    ) &&
    !changes.some(writesThroughHardLink) &&
    !effects.programs.some((invocation) => does(invocation, 'configures')) &&
    (proposal.work !== undefined || !(await commandConcern(proposal.effects, root, world)))
  );
}

/** The kinds of command in the offer, if the user can allow them for good. */
export async function allowableKinds(offer: Offer, place: Workspace): Promise<string[] | undefined> {
  const kinds = offer.proposal.work ? undefined : kindsIn(offer.proposal, place.session.world);
  return kinds && (await isOrdinary(offer, place)) ? kinds : undefined;
}

function isWhollyUndoable({ impact, proposal }: Offer, { root, session: { world } }: Workspace): boolean {
  const { incomplete = [], items = [] } = impact?.preview ?? {};
  return (
    impact?.coverage.full === true &&
    !proposal.effects.network &&
    mayBeProject(root, world) &&
    incomplete.length === 0 &&
    items.every(({ path, to = path }) => isWithin(path, root) && isWithin(to, root))
  );
}

export async function isPermitted(offer: Offer, place: Workspace): Promise<boolean> {
  if (place.turn.permissions.isAuto && isWhollyUndoable(offer, place)) return isOrdinary(offer, place);
  const { allowed = [] } = projectAt(place.root);
  const kinds = allowed.length > 0 ? await allowableKinds(offer, place) : undefined;
  return kinds?.every((kind) => allowed.includes(kind)) ?? false;
}
