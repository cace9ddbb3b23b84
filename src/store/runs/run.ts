// A run from the moment that its files are saved until its record is final. workflow/run/ opens and closes it.

import { createHash } from 'node:crypto';
import { isAlive, type Owner } from '../../core/processes.ts';
import type { HistoryRow } from '../history/history.ts';
import type { Root } from '../snapshot/scope.ts';
import type { Gap } from '../snapshot/survey.ts';
import type { OtherEffect } from './record.ts';
import { type Instant, secondsSince } from './time.ts';

export type RunState =
  /** Its files are being saved, and the command has not started. */
  | 'saving'
  | 'running'
  /** The command has ended, and what it changed is still to be recorded. */
  | 'ended'
  /** It is recorded as far as it has come, and may well go on, so each undo compares again first. */
  | 'background'
  /** It is recorded, but nobody has said that it ended. Only a late word from its caller has it compared again. */
  | 'unconfirmed';

/** What is worth a word after a typed line. `unseen` is that it may have worked outside what was saved. */
export interface NoticeTopics {
  deleted: boolean;
  overwritten: boolean;
  unseen: boolean;
}

export interface AgentCall {
  kind: 'agent';
  session: string;
  /** The hook's event that announced it. */
  event: string;
  callId: string | undefined;
  /** A hash, because a command may hold a secret. */
  input: string;
  cwd: string | undefined;
  /** `returned`: its second hook has come. `turn ended`: its turn is over. */
  progress: 'waiting' | 'returned' | 'turn ended';
  /** The longest that it may have waited for approval, with its files saved already. */
  waitSeconds?: number;
}

export interface ShellLine {
  kind: 'shell';
  pid: number;
  tells?: NoticeTopics | undefined;
  /** The shell has come back to its prompt. */
  returned?: boolean;
}

/** Who runs the command, and how a later Drift process finds the run again to close it. */
export type Caller = { kind: 'drift' } | ShellLine | AgentCall;

/** What was saved before the command, and what was not. The files themselves are listed in before.manifest. */
export interface Baseline {
  roots: Root[];
  gaps: Gap[];
  beyond: OtherEffect[];
  blind: boolean;
  /** Files that are kept by a copy as well as by a hard link. */
  spareLinks: string[];
  /** Files whose stats do not prove that they are unchanged. */
  reread: string[];
  manifestBytes: number;
  /** By the clock that sets the times of files. */
  savedAt: number;
}

export interface Run {
  state: RunState;
  row: HistoryRow & { id: string; sequence: number };
  caller: Caller;
  /** The run goes on for as long as one of these lives. */
  processes: Owner[];
  /** A job that it starts may outlive its command. */
  leavesJobs: boolean;
  /** It goes on from a run that has been undone, and so has a record only once it changes something. */
  isResumed?: true;
  started: Instant;
  /** The size of the history as it began. */
  historyBytes: number;
  /** Undefined if no file is saved. */
  baseline: Baseline | undefined;
}

/** No process can be asked about an agent's command, which may also wait a long time for its user's approval. */
const AGENT_TIMEOUT_SECONDS = 12 * 3600;
const LONGEST_PENDING_SECONDS = 24 * 3600;

export const inputHash = (input: string): string => createHash('sha256').update(input).digest('hex');

export const isRecorded = ({ state }: Run): boolean => state === 'background' || state === 'unconfirmed';

/** Whether anything may still be working on a run that is not recorded. */
export function isUnderWay({ state, caller, processes, started }: Run): boolean {
  if (state === 'running' && caller.kind === 'agent') return secondsSince(started) < AGENT_TIMEOUT_SECONDS;
  return processes.some((owner) => isAlive(owner) ?? true);
}

/** The word that it was kept for has not come. */
export const isOverdue = (run: Run): boolean => isRecorded(run) && secondsSince(run.started) > LONGEST_PENDING_SECONDS;
