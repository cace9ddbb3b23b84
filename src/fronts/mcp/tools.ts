// What another agent can ask for.

import { resolve } from 'node:path';
import { Cancelled, DriftError } from '../../core/errors.ts';
import { Excerpt } from '../../core/excerpt.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { planOf } from '../../core/plan.ts';
import { entryPath } from '../../effects/files/locate.ts';
import { runScript } from '../../runner/run.ts';
import { redact } from '../../secrets/redact.ts';
import { loadSnapshot } from '../../store/runs/load.ts';
import { endsOf, isQuiet, undoState } from '../../store/runs/record.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import { prepare, previewed } from '../../workflow/prepare.ts';
import { assess, assessWork } from '../../workflow/proposal.ts';
import { withRun } from '../../workflow/run/execute.ts';
import { catchUp } from '../../workflow/run/recovery.ts';
import { heldVersions, restorePaths, targetFor } from '../../workflow/undo/restore.ts';
import { incompleteness, undoOrRedo } from '../../workflow/undo/undo.ts';
import { deletedPaths, listedVersion } from '../../workflow/undo/versions.ts';
import { conflictText } from '../wording/conflicts.ts';
import { coverageText, previewLimitText } from '../wording/limits.ts';
import { verdictJson } from '../wording/reasons.ts';
import { bySettings, objectionTo } from './policy.ts';

const MOST_OUTPUT = 30_000;
const MOST_PATHS = 200;

function propose(command: string, session: Session): Proposal {
  return { ...assess('through drift mcp', planOf(command), session), unrepeatable: true };
}

export class McpTools {
  /** The runs that this server made, oldest first. */
  private readonly runs: string[] = [];

  check(command: string, session: Session): object {
    return verdictJson(propose(command, session).verdict);
  }

  async preview(command: string, session: Session): Promise<object> {
    const { world } = session;
    const proposal = propose(command, session);
    const offer = await previewed(proposal, session, true);
    const { impact } = offer;
    const { items = [], incomplete = [] } = impact?.preview ?? {};
    const refusal = await objectionTo(offer, session);
    return {
      verdict: verdictJson(proposal.verdict),
      changes: items.slice(0, MOST_PATHS).map(({ status, path, to }) => ({
        fate: status,
        path: shortPath(path, world),
        to: to && shortPath(to, world),
      })),
      changes_in_all: items.length,
      incomplete:
        proposal.verdict.risk === 'blocked'
          ? ['A blocked command gets no preview.']
          : incomplete.map((limit) => redact(previewLimitText(limit, world))),
      undo: impact && `Undo ${coverageText(impact.coverage, world)}`,
      would_run: refusal === undefined,
      refusal,
    };
  }

  async run(command: string, session: Session, signal: AbortSignal): Promise<object> {
    const { settings, world } = session;
    const approval = await prepare({ proposal: propose(command, session) }, session, bySettings(session));
    if (!approval || signal.aborted) throw new Cancelled();
    const output = new Excerpt(MOST_OUTPUT);
    const { exitCode, timedOutAfter, undoable } = await withRun(approval, session, (onStart) =>
      runScript(command, {
        cwd: world.cwd,
        timeoutSeconds: settings.timeout,
        onStart,
        onOutput: (text) => output.add(text),
        signal,
      }),
    );
    if (undoable) this.runs.push(undoable.id);
    const changed = undoable?.files.filter((change) => !isQuiet(change)) ?? [];
    return {
      exit_code: exitCode,
      timed_out_after_seconds: timedOutAfter,
      output: output.text,
      id: undoable?.id,
      changed: [...new Set(changed.flatMap(endsOf))].slice(0, MOST_PATHS).map((path) => shortPath(path, world)),
    };
  }

  /** It brings back only what lies in the folder that the call works in. */
  async restore(
    given: string | undefined,
    from: string | undefined,
    onlyLists: boolean,
    session: Session,
  ): Promise<object> {
    const { world } = session;
    await catchUp(session);
    if (given === undefined) return { deleted: deletedPaths(world.cwd, MOST_PATHS) };
    const path = entryPath(resolve(world.cwd, given));
    if (!isWithin(path, world.cwd) || path === world.cwd)
      throw new DriftError(`${given} is not in ${world.cwd}.`, 'The user can bring it back with `drift restore`.');
    if (onlyLists) return { versions: heldVersions(path, session).map(listedVersion) };
    const target = targetFor(path, from || undefined, session);
    const edit = assessWork('through drift mcp', { kind: 'edit', verb: 'restore', files: [{ path }] }, session);
    if (!(await prepare({ proposal: edit }, session, bySettings(session)))) throw new Cancelled();
    const { snapshot, restoration } = (await restorePaths([target], session, () => {})) ?? {};
    const name = (place: string): string => shortPath(place, world);
    if (snapshot && restoration?.steps.length) this.runs.push(snapshot.id);
    return {
      id: restoration?.steps.length ? snapshot?.id : undefined,
      restored: restoration?.steps.slice(0, MOST_PATHS).map((step) => name(step.path)) ?? [],
      left_alone: restoration?.held.slice(0, MOST_PATHS).map((conflict) => conflictText(conflict, world)) ?? [],
    };
  }

  async undo(prefix: string | undefined, session: Session): Promise<object> {
    const stands = (id: string): boolean => {
      const snapshot = loadSnapshot(id);
      return snapshot !== undefined && undoState(snapshot) !== 'undone';
    };
    const id = this.runs.findLast((own) => (prefix ? own.startsWith(prefix) : stands(own)));
    if (!id)
      throw new DriftError(
        prefix ? `${prefix} is not a run of this server's.` : 'This server has no run to undo.',
        'The user can undo any run with `drift undo`.',
      );
    const [done] = await undoOrRedo({ direction: 'undo', id, only: [] }, session, () => {});
    if (!done) throw new DriftError('Drift is set to a dry run, so nothing was undone.');
    const name = (path: string): string => shortPath(path, session.world);
    const { steps, held } = done.restoration;
    const failure = incompleteness([done]);
    if (failure)
      throw new DriftError(
        `${failure.message} ${held
          .slice(0, 20)
          .map((conflict) => `${conflictText(conflict, session.world)}.`)
          .join(' ')}`,
        'Only the user can overrule a conflict.',
      );
    const restored = steps
      .filter(({ change }) => !isQuiet(change))
      .slice(0, MOST_PATHS)
      .map(({ path }) => name(path));
    return { id, undone: done.run.command, restored };
  }
}
