// `drift undo`, `redo` and `restore` as a model's shell commands. The chat shows what they would do and asks, and
// they are done in this process, with no run around them.

import { resolve } from 'node:path';
import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { listed } from '../../core/words.ts';
import { entryPath } from '../../effects/files/locate.ts';
import type { RecordCall } from '../../effects/record-call.ts';
import { differencesOfRestoring } from '../../preview/differences.ts';
import type { Restoration } from '../../store/restore/plan.ts';
import type { Session } from '../../workflow/front.ts';
import { asDryRun } from '../../workflow/front.ts';
import { assessWork } from '../../workflow/proposal.ts';
import { catchUp } from '../../workflow/run/recovery.ts';
import { runLabel } from '../../workflow/undo/labels.ts';
import { restorePaths, targetFor } from '../../workflow/undo/restore.ts';
import { type UndoRequest, type UndoView, undoOrRedo } from '../../workflow/undo/undo.ts';
import type { ToolAction, ToolResult, Workspace } from './tool.ts';

const MOST_NAMED = 200;

interface Foreseen {
  restorations: Restoration[];
  /** The runs that it rests on. */
  ids: string[];
  carryOut(): Promise<ToolResult>;
}

const valuesOf = ({ options }: RecordCall, name: string): string[] =>
  options.flatMap(([spelling, ...values]) => (spelling === name ? values : []));
const pathOf = (given: string, { world }: Session): string => entryPath(resolve(world.cwd, given));

function resultOf(outcome: string, restorations: readonly Restoration[], { world }: Session): ToolResult {
  const held = restorations.flatMap((one) => one.held).map(({ path, kind }) => `${shortPath(path, world)} (${kind})`);
  const hasChangedFiles = restorations.some(({ steps }) => steps.length > 0);
  if (held.length === 0) return { text: `[${outcome}]`, outcome, hasChangedFiles };
  const partly = `not complete: ${listed(held, 10)} stayed`;
  return {
    text: `[${outcome}; ${partly}. Only the user can overrule that.]`,
    outcome: partly,
    status: 'failed',
    hasChangedFiles,
  };
}

async function foreseeRestore(call: RecordCall, { session, query }: Workspace): Promise<Foreseen> {
  await catchUp(session);
  const targets = call.operands.map((path) => targetFor(pathOf(path, session), valuesOf(call, '--from')[0], session));
  const restorations: Restoration[] = [];
  await restorePaths(targets, asDryRun(session), ({ restoration }) => restorations.push(restoration));
  if (restorations.length === 0) throw new DriftError('That is as it was then already.');
  return {
    restorations,
    ids: targets.map(({ version }) => version.runs[0].id),
    async carryOut() {
      const done = await restorePaths(targets, session, () => {}, query);
      return resultOf(`restored ${listed(call.operands)}`, done ? [done.restoration] : [], session);
    },
  };
}

async function foreseeUndo(call: RecordCall, { session, turn }: Workspace): Promise<Foreseen> {
  const [to] = valuesOf(call, '--to');
  const direction = call.verb === 'undo' ? 'undo' : 'redo';
  const only = valuesOf(call, '--only').map((path) => pathOf(path, session));
  const id = to ?? call.operands[0];
  const own = direction === 'undo' && !id && only.length === 0 ? turn.lastRuns() : [];
  const request: UndoRequest = { direction, id, only, andLater: to !== undefined, runs: own[0] ? own : undefined };
  const views: UndoView[] = [];
  await undoOrRedo(request, asDryRun(session), (shown) => views.push(...shown));
  return {
    restorations: views.map(({ restoration }) => restoration),
    ids: views.map(({ run }) => run.id),
    async carryOut() {
      const done = await undoOrRedo(request, session, () => {});
      const outcome = `${direction === 'undo' ? 'undid' : 'redid'} ${listed(done.map(({ run }) => runLabel(run)))}`;
      return resultOf(
        outcome,
        done.map(({ restoration }) => restoration),
        session,
      );
    },
  };
}

export async function recordAction(command: string, call: RecordCall, place: Workspace): Promise<ToolAction> {
  const { session, query } = place;
  const taken = { restore: /^--from$/, undo: /^--(only|to)$/ }[call.verb as string] ?? /^--only$/;
  const [stranger] = call.options.find(([spelling]) => !taken.test(spelling)) ?? [];
  if (stranger) throw new DriftError(`drift ${call.verb} does not take ${stranger} here.`);
  const { restorations, ids, carryOut } = await (call.verb === 'restore'
    ? foreseeRestore(call, place)
    : foreseeUndo(call, place));
  const items = differencesOfRestoring(restorations);
  const files = items.filter(({ folder }) => !folder).slice(0, MOST_NAMED);
  const work = {
    kind: 'edit',
    verb: call.verb,
    files: (files[0] ? files : items).map(({ path }) => ({ path })),
  } as const;
  return {
    subject: command,
    proposal: {
      ...assessWork(query, work, session),
      precondition: JSON.stringify([ids, items.map(({ path }) => path)]),
    },
    preview: { kind: 'effects', items, incomplete: [] },
    alwaysAsks: true,
    perform: carryOut,
  };
}
