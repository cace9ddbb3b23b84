// What another agent may have done. Nobody is asked, so the user's settings alone decide.
import { leakConcern } from '../../agent/confinement.ts';
import { Cancelled, DriftError } from '../../core/errors.ts';
import { Excerpt } from '../../core/excerpt.ts';
import { isWithin, shortPath } from '../../core/paths.ts';
import { planOf } from '../../core/plan.ts';
import { redact } from '../../core/redact.ts';
import { rank, type Verdict } from '../../core/verdict.ts';
import { isChange } from '../../effects/effects.ts';
import { runScript } from '../../runner/run.ts';
import { isQuiet, loadSnapshot, undoState } from '../../store/record.ts';
import type { Proposal, Session } from '../../workflow/front.ts';
import type { Outlook } from '../../workflow/outlook.ts';
import { outlookIfAny } from '../../workflow/prepare.ts';
import { assess } from '../../workflow/propose.ts';
import { recordUnrun } from '../../workflow/record.ts';
import { approved, guarded } from '../../workflow/run.ts';
import { incompleteness, travel } from '../../workflow/undo.ts';
import { coverageText } from '../terminal/outlook-view.ts';

const MOST_OUTPUT = 30_000;
const MOST_PATHS = 200;

export class Desk {
  private readonly session: Session;
  /** The runs that this server made, oldest first. */
  private readonly runs: string[] = [];

  constructor(session: Session) {
    this.session = session;
  }

  check(command: string): Verdict {
    return this.propose(command).verdict;
  }

  async preview(command: string): Promise<object> {
    const { world } = this.session;
    const proposal = this.propose(command);
    const outlook = await outlookIfAny(proposal, this.session, true);
    const { items = [], incomplete = [] } = outlook?.preview ?? {};
    const refusal = await this.refusal(proposal, outlook);
    return {
      verdict: proposal.verdict,
      changes: items
        .slice(0, MOST_PATHS)
        .map(({ fate, path, to }) => ({ fate, path: shortPath(path, world), to: to && shortPath(to, world) })),
      changes_in_all: items.length,
      incomplete:
        proposal.verdict.risk === 'blocked'
          ? ['A blocked command gets no preview.']
          : incomplete.map((cause) => redact(cause)),
      undo: outlook && `Undo ${coverageText(outlook.coverage, world)}`,
      would_run: refusal === undefined,
      refusal,
    };
  }

  async run(command: string, signal: AbortSignal): Promise<object> {
    const { settings, world } = this.session;
    const proposal = this.propose(command);
    // What is refused for its risk is not worth a rehearsal.
    const outlook = this.isTooRisky(proposal) ? undefined : await outlookIfAny(proposal, this.session, false);
    const refusal = await this.refusal(proposal, outlook);
    if (refusal) {
      if (!settings.dry_run) recordUnrun(proposal, this.session);
      throw new DriftError(`Refused, and nothing was run. ${refusal}`, 'The user can run it themselves.');
    }
    if (signal.aborted) throw new Cancelled();
    const output = new Excerpt(MOST_OUTPUT);
    const { exitCode, timedOutAfter, undoable } = await guarded(approved(proposal, outlook), this.session, () =>
      runScript(command, { timeoutSeconds: settings.timeout, onOutput: (text) => output.add(text), signal }),
    );
    if (undoable) this.runs.push(undoable.id);
    const changed = undoable?.files.filter((change) => !isQuiet(change)) ?? [];
    return {
      exit_code: exitCode,
      timed_out_after_seconds: timedOutAfter,
      output: output.text,
      id: undoable?.id,
      changed: changed.slice(0, MOST_PATHS).map(({ original }) => shortPath(original, world)),
    };
  }

  async undo(prefix: string | undefined): Promise<object> {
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
    const done = await travel({ direction: 'undo', id, only: [] }, this.session, () => {});
    if (!done) throw new DriftError('Drift is set to a dry run, so nothing was undone.');
    const name = (path: string): string => shortPath(path, this.session.world);
    const { moves, held } = done.restoration;
    const failure = incompleteness(done);
    if (failure)
      throw new DriftError(
        `${failure.message} ${held
          .slice(0, 20)
          .map(({ path, why }) => `${name(path)}: ${why}.`)
          .join(' ')}`,
        'Only the user can overrule a conflict.',
      );
    const restored = moves
      .filter(({ change }) => !isQuiet(change))
      .slice(0, MOST_PATHS)
      .map(({ path }) => name(path));
    return { id, undone: done.run.command, restored };
  }

  private propose(command: string): Proposal {
    return { ...assess('through drift mcp', planOf(command), this.session), unrepeatable: true };
  }

  private isTooRisky({ verdict }: Proposal): boolean {
    return rank(verdict.risk) > rank(this.session.settings.mcp_risk);
  }

  private async refusal(proposal: Proposal, outlook: Outlook | undefined): Promise<string | undefined> {
    const { settings, world } = this.session;
    const { verdict, effects } = proposal;
    const reasons = verdict.reasons.map(({ message }) => message).join(' ');
    if (verdict.risk === 'blocked') return `It is blocked. ${verdict.reasons[0]?.message}`;
    if (this.isTooRisky(proposal))
      return `Its risk is ${verdict.risk}, and the setting mcp_risk is ${settings.mcp_risk}. ${reasons}`;
    if (settings.dry_run) return 'Drift is set to a dry run.';
    // Otherwise a client could widen its own leave.
    if (effects.files.some((file) => isChange(file) && file.path && isWithin(file.path, world.driftHome)))
      return "It changes Drift's own settings or store.";
    if (settings.mcp_without_undo) return undefined;
    // What has been shown or sent is beyond any undo.
    const cause = !effects.complete
      ? `Its effects are not fully known: ${effects.unknowns.join(' ')}`
      : outlook && !outlook.coverage.full
        ? `Undo ${coverageText(outlook.coverage, world)}`
        : await leakConcern(proposal, '/', world);
    return cause && `${cause} The setting mcp_without_undo would allow it.`;
  }
}
