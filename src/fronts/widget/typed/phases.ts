// The path for a line that the user has typed, between two of Drift's processes.
import { count, listed } from '../../../core/words.ts';
import { isInGit } from '../../../preview/preview.ts';
import { type Snapshot, undoState } from '../../../store/runs/record.ts';
import { isFolder, sameContent } from '../../../store/snapshot/file-state.ts';
import type { Session } from '../../../workflow/front.ts';
import type { Policy } from '../../../workflow/policy.ts';
import { dropPending, loadPending, type Pending, savePending } from '../pending.ts';
import { SUSPENDED } from '../protocol.ts';
import type { ShellReport } from '../shell-report.ts';

export interface GuardCall {
  session: Session;
  shellPid: number;
  report: ShellReport;
  /** For `begin`: "unasked" if the line can no longer be stopped, and "in-parts" if the prompt may come before its end. */
  detail: string;
  /** Tells the shell to wait, however long the rest takes. */
  atWork(): void;
}

/** It is their shell: nothing is refused, and only what is blocked or lost for good is asked about. */
function forTyped(canAsk: boolean, { front }: Session): Policy {
  return {
    forbids: () => undefined,
    isWatched: () => false,
    async rule(offer) {
      const losses = (await import('../../../workflow/losses.ts')).lossesOf(offer);
      if (!losses && offer.proposal.verdict.risk !== 'blocked') return 'run';
      if (!canAsk) front.notice('Undo does not cover all of that line.');
      return canAsk ? 'ask' : 'run';
    },
  };
}

/** Returns whether there is a run to finish. It throws Cancelled if the line is not to run. */
export async function begin(call: GuardCall): Promise<boolean> {
  const { session, shellPid, detail } = call;
  const line = session.settings.guard ? (await import('./line.ts')).readTypedLine(call.report, session) : undefined;
  call.atWork();
  if (!line) return false;
  // An earlier part of the line, or the line before an abbreviation in it was expanded.
  if (loadPending(shellPid)?.row) await finish({ ...call, detail: '' });
  const { proposal, tells } = line;
  const { prepare } = await import('../../../workflow/prepare.ts');
  const approval = await prepare({ proposal }, session, forTyped(detail !== 'unasked', session));
  if (!approval || !(approval.impact?.coverage.survey || proposal.verdict.risk === 'blocked')) return false;
  const row = await (await import('../../../workflow/run/begin.ts')).begin(approval, session, shellPid);
  const leavesJobs = proposal.effects.leavesJobs || detail === 'in-parts';
  savePending(shellPid, { query: row.query, plan: row.plan, row, leavesJobs, tells });
  return true;
}

/** Such as "3 files deleted and 1 file overwritten". */
function lossesIn({ files }: Snapshot, tells: Pending['tells']): string {
  const arrivals = new Set(files.map(({ to }) => to));
  const lost = files.filter(({ original: path, before, after, to, intact }) => {
    if (!before || to || intact || isFolder(before) || isInGit({ path })) return false;
    return !after || (before.size > 0 && !sameContent(before, after));
  });
  const deleted = lost.filter(({ original, after }) => !after && !arrivals.has(original)).length;
  const amounts = { deleted, overwritten: lost.length - deleted };
  const told = (['deleted', 'overwritten'] as const).filter((status) => tells?.[status] && amounts[status] > 0);
  return listed(told.map((status) => `${count(amounts[status], 'file')} ${status}`));
}

async function lossInGit({ files }: Snapshot): Promise<string> {
  const [news = ''] = files.some(({ original: path }) => isInGit({ path }))
    ? (await import('../../terminal/views/changes.ts')).overviewOf(files).gitSummary
    : [];
  return news.replace(/\.$/, '');
}

/** Returns the line about what was lost, if anything was. */
export async function finish({ session, shellPid, detail, atWork }: GuardCall): Promise<string | undefined> {
  const { row, leavesJobs, tells } = loadPending(shellPid) ?? {};
  dropPending(shellPid);
  atWork();
  if (!row) return undefined;
  const exitCode = /^\d+$/.test(detail) ? Number(detail) : null;
  const end = leavesJobs || SUSPENDED.includes(exitCode ?? 0) ? 'open' : 'sure';
  const snapshot = await (await import('../../../workflow/run/observed.ts')).conclude(row, { exitCode, end }, session);
  if (!snapshot) return undefined;
  if (tells?.unseen && exitCode === 0 && end === 'sure' && undoState(snapshot) === 'no changes')
    session.front.notice(
      'Drift could not tell which files that line meant. If it changed any outside this project, they were not saved.',
    );
  const losses = lossesIn(snapshot, tells) || (tells?.deleted && tells.overwritten ? await lossInGit(snapshot) : '');
  return losses ? `${losses}: drift undo` : undefined;
}
