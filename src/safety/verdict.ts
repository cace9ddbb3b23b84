// A verdict and its reasons. fronts/wording/reasons.ts puts them into words.
import type { Risk } from '../core/risk.ts';
import type { Cause } from '../effects/cause.ts';
import type { FileEffect } from '../effects/effects.ts';

/** A folder of which an effect reaches everything: the root, the home folder, or this system folder. */
export type WholeFolder = 'root' | 'home' | { system: string };

export type FileCause = Pick<FileEffect, 'program' | 'action' | 'supposing' | 'elsewhere'> &
  (
    | { kind: 'files'; paths: { shown: string; withContents: boolean }[] }
    | { kind: 'whole-folder'; folder: WholeFolder }
    | {
        kind: 'disk' | 'drift-home' | 'access-file' | 'system-file' | 'precious-file' | 'relied-on-file';
        shown: string;
      }
  );

/** `rule` is the id that JSON output gives. */
export type Reason = { rule: string } & (
  | Cause
  | FileCause
  | { kind: 'user-block' | 'user-raise' | 'target'; subject: string }
  /** The blocklist has a pattern for it. */
  | { kind: 'listed-folder' | 'listed-permissions' | 'listed-disk' | 'listed-fork-bomb' }
  | { kind: 'read-only' | 'reads-network' | 'reads-secrets' | 'blocked' }
);

export interface Finding {
  risk: Risk;
  reason: Reason;
  /** The harm is to files alone, so a whole snapshot would take it back. */
  undoable?: boolean;
}

export interface Verdict {
  risk: Risk;
  readOnly: boolean;
  reasons: Reason[];
}
