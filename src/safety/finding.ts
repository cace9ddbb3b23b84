import type { Reason, Risk } from '../core/verdict.ts';

export interface Finding extends Reason {
  risk: Risk;
  /** The harm is to files alone, so a whole snapshot would take it back. */
  undoable?: boolean;
}
