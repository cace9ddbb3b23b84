// The path for a line that the user has typed, between two of Drift's processes.

import { isWithin } from '../../../core/paths.ts';
import { count, listed } from '../../../core/words.ts';
import { isInGit } from '../../../preview/preview.ts';
import type { Snapshot } from '../../../store/runs/record.ts';
import type { NoticeTopics } from '../../../store/runs/run.ts';
import { isFolder, sameContent } from '../../../store/snapshot/file-state.ts';
import type { Root } from '../../../store/snapshot/scope.ts';
import type { Origin, Proposal, Session } from '../../../workflow/front.ts';
import type { Policy } from '../../../workflow/policy.ts';
import { tellGaps, tellLosses } from '../../gap-notices.ts';
import type { ShellReport } from '../shell-report.ts';
import { closeShellRun, runOfShell } from '../shell-run.ts';

export interface GuardCall {
  session: Session;
  shellPid: number;
  report: ShellReport;
  /**
   * For `begin`: "unasked" if the line can no longer be stopped, "moved" if it is running and has just changed its
   * folder, and "in-parts" if the prompt may come before its end.
   */
  detail: string;
  /** Tells the shell to wait, however long the rest takes. */
  atWork(): void;
}

/** It is their shell: nothing is refused, and only what is blocked or lost for good is asked about. */
function forTyped(canAsk: boolean, onAsking: () => void): Policy {
  return {
    forbids: () => undefined,
    isWatched: () => false,
    async rule(offer) {
      const losses = (await import('../../../workflow/losses.ts')).lossesOf(offer);
      if (!losses && offer.proposal.verdict.risk !== 'blocked') return 'run';
      if (canAsk) onAsking();
      return canAsk ? 'ask' : 'run';
    },
  };
}

/**
 * `saved` says that there is a run to finish, and `follow` also that the shell must call again if the line changes its
 * folder. It throws Cancelled if the line is not to run.
 */
export async function begin(call: GuardCall): Promise<'run' | 'saved' | 'follow'> {
  const { session, shellPid, detail } = call;
  const line = session.settings.guard ? (await import('./line.ts')).readTypedLine(call.report, session) : undefined;
  call.atWork();
  // An earlier part of the line, or the line before an abbreviation in it was expanded.
  const earlier = line && runOfShell(shellPid);
  if (!line) return detail === 'moved' ? 'saved' : 'run';
  const hasSaved = ({ path, reach }: Root): boolean => reach === 'area' && isWithin(session.world.cwd, path);
  if (detail === 'moved' && earlier?.baseline?.roots.some(hasSaved)) return 'follow';
  if (earlier) await closeShellRun(earlier, '', session);
  // The parts of one line are undone together.
  const first = detail === 'moved' ? earlier?.row : undefined;
  const turn = first?.turn ?? (line.mayMove ? `line ${process.hrtime.bigint()}` : undefined);
  const proposal: Proposal = {
    ...line.proposal,
    origin: { ...(line.proposal.origin as Origin), turn, startedIn: first?.cwd },
  };
  const { prepare } = await import('../../../workflow/prepare.ts');
  let wasAsked = false;
  const policy = forTyped(detail !== 'unasked' && detail !== 'moved', () => {
    wasAsked = true;
  });
  const approval = await prepare({ proposal }, session, policy);
  if (!approval || !(approval.impact?.coverage.survey || proposal.verdict.risk === 'blocked')) return 'run';
  const { openRun } = await import('../../../workflow/run/open.ts');
  const run = await openRun(
    approval,
    session,
    { kind: 'shell', pid: shellPid, tells: line.tells },
    detail === 'in-parts',
  );
  if (!wasAsked) await tellGaps(run, session);
  return line.mayMove ? 'follow' : 'saved';
}

/** Such as "3 files deleted and 1 file overwritten". */
function lossSummary({ files }: Snapshot, tells: NoticeTopics | undefined): string {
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
  const run = runOfShell(shellPid);
  atWork();
  const snapshot = run && (await closeShellRun(run, detail, session));
  if (!snapshot) return undefined;
  const { tells } = run.caller;
  await tellLosses(snapshot, session);
  if (tells?.unseen)
    session.front.notice(
      'Drift could not tell all the files that the line meant. If it changed any outside this project, they were not saved.',
    );
  const losses = lossSummary(snapshot, tells) || (tells?.deleted && tells.overwritten ? await lossInGit(snapshot) : '');
  return losses ? `${losses}: drift undo` : undefined;
}
