// What an agent and its sub-agents share from one message of the user's to the answer.
import { Mutex, Semaphore } from 'async-mutex';
import { v4 as uuid } from 'uuid';
import type { Consent } from '../workflow/front.ts';
import type { Board } from './events.ts';

/** What the user has approved beforehand, with flags or with auto mode. */
export interface Permissions extends Consent {
  isAuto: boolean;
}

const MOST_AT_ONCE = 4;

export class Turn {
  /** The store has it with each run, so the runs are found also after a crash. */
  readonly id = uuid();
  /** Held while a call is checked, asked about or changes something. So questions take turns, and runs never overlap. */
  readonly callLock = new Mutex();
  readonly subAgents = new Semaphore(MOST_AT_ONCE);
  /** How many of its calls have changed a file. */
  changes = 0;
  /** What was done beyond the reach of a snapshot. */
  readonly unseen = new Set<string>();
  hasUsedTools = false;
  readonly board: Board;
  readonly permissions: Permissions;
  /** Saves the conversation. */
  readonly save: () => void;
  /** What a bare `drift undo` means in this conversation, newest first. */
  readonly lastRuns: () => string[];

  constructor(board: Board, permissions: Permissions, save: () => void, lastRuns: () => string[]) {
    this.board = board;
    this.permissions = permissions;
    this.save = save;
    this.lastRuns = lastRuns;
  }
}
