// Formats 1 and 2 spread an open run over its snapshot's record, marker files, and a file of its shell or agent.

import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { driftPath } from '../../config/home.ts';
import { isAgent } from '../../core/authors.ts';
import { childrenOf } from '../../core/file-names.ts';
import { readJson } from '../../core/files.ts';
import { bootId, type Owner } from '../../core/processes.ts';
import { cleanRow, type HistoryRow, isRow } from '../history/history.ts';
import type { Root } from '../snapshot/scope.ts';
import type { Gap } from '../snapshot/survey.ts';
import { manifestPath, reservePath, snapshotIds, snapshotPath } from './record.ts';
import type { AgentCall, Caller, NoticeTopics, Run, RunState } from './run.ts';
import { inputHash } from './run.ts';
import { now, sequenceAt } from './time.ts';
import { upgradedEffects, upgradedGaps } from './upgrade-snapshot.ts';

interface OldRecord {
  state: 'saving' | 'running' | 'done';
  row?: HistoryRow;
  owner?: Owner;
  sizes?: { manifest: number; history: number };
  roots?: Root[];
  gaps?: Gap[];
  beyond?: string[];
  blind?: boolean;
  scope?: { roots: Root[]; gaps: Gap[] };
}

interface OldCall extends Pick<AgentCall, 'callId' | 'input' | 'cwd'> {
  row?: HistoryRow;
  name: string;
  state: string;
  lingers?: boolean;
  leavesJobs?: boolean;
  tells?: NoticeTopics;
}

type Known = Pick<Run, 'caller' | 'leavesJobs'>;

const filesIn = (folder: string): [string, OldCall][] =>
  childrenOf(folder).flatMap((name): [string, OldCall][] => {
    const call = name.endsWith('.json') ? readJson<OldCall>(`${folder}/${name}`) : undefined;
    return call ? [[name, call]] : [];
  });

/** By the run's id. */
function oldCallers(): Map<string | undefined, Known> {
  const shells = filesIn(driftPath('pending')).map(([name, { row, leavesJobs = false, tells }]): [string, Known] => [
    row?.id ?? '',
    { caller: { kind: 'shell', pid: Number(/(\d+)\.json$/.exec(name)?.[1]), tells }, leavesJobs },
  ]);
  const agents = childrenOf(driftPath('pending', 'agents')).flatMap((session) =>
    filesIn(driftPath('pending', 'agents', session)).map(([, call]): [string, Known] => {
      const { row, name: event, callId, input, cwd, state, lingers = false } = call;
      const progress = state === 'returned' ? state : 'waiting';
      const caller: Caller = { kind: 'agent', session, event, callId, input: inputHash(`${input}`), cwd, progress };
      return [row?.id ?? '', { caller, leavesJobs: lingers }];
    }),
  );
  return new Map([...shells, ...agents]);
}

function stateOf(id: string, { state, scope }: OldRecord): RunState {
  if (state === 'saving' || (state === 'running' && existsSync(reservePath(id)))) return state;
  if (state === 'running' || !scope) return 'ended';
  return existsSync(driftPath('running', id)) ? 'background' : 'unconfirmed';
}

function runOf(id: string, record: OldRecord, row: HistoryRow, known: Known | undefined): Run {
  const { roots = [], gaps = [] } = record.scope ?? record;
  const { beyond = [], blind = false, sizes } = record;
  const unknownCall: Caller = {
    kind: 'agent',
    session: '',
    event: '',
    callId: id,
    input: '',
    cwd: row.cwd,
    progress: 'waiting',
  };
  const owners = [record.owner, readJson<Owner>(snapshotPath(id, 'command'))];
  return {
    state: stateOf(id, record),
    row: { ...cleanRow(row), id, sequence: sequenceAt(row.timestamp) },
    ...(known ?? { caller: isAgent(row.by) ? unknownCall : { kind: 'drift' }, leavesJobs: false }),
    processes: owners.flatMap((owner) => (owner?.birth ? { ...owner, boot: bootId() } : [])),
    started: { ...now(), seconds: now().seconds - (Date.now() - Date.parse(row.timestamp)) / 1000 },
    historyBytes: sizes?.history ?? 0,
    baseline: {
      roots,
      gaps: upgradedGaps(gaps),
      beyond: upgradedEffects(beyond),
      blind,
      spareLinks: [],
      reread: [],
      manifestBytes: sizes?.manifest ?? statSync(manifestPath(id)).size,
      savedAt: Date.parse(row.timestamp),
    },
  };
}

/** It can be repeated if it is cut short. The old files go last, and with them any secret that they held. */
export function upgradePending(save: (run: Run, flush: boolean) => void): void {
  const callers = oldCallers();
  for (const id of snapshotIds()) {
    const [spare, recordPath] = [snapshotPath(id, 'spare.manifest'), snapshotPath(id, 'metadata.json')];
    if (existsSync(spare)) renameSync(spare, manifestPath(id));
    const record = existsSync(manifestPath(id)) ? readJson<OldRecord & { version: number }>(recordPath) : undefined;
    if (!record || record.version > 2 || !isRow(record.row)) continue;
    save(runOf(id, record, record.row, callers.get(id)), true);
    if (record.state !== 'done') rmSync(recordPath);
  }
  for (const session of childrenOf(driftPath('pending', 'agents')))
    for (const name of childrenOf(driftPath('pending', 'agents', session)))
      if (name !== 'turn' && name !== 'prompt') rmSync(driftPath('pending', 'agents', session, name), { force: true });
  for (const [name] of filesIn(driftPath('pending'))) rmSync(driftPath('pending', name), { force: true });
  rmSync(driftPath('running'), { recursive: true, force: true });
}
