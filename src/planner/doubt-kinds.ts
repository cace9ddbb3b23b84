// The kinds of doubt. fronts/wording/doubts.ts words them for the user, and repair.ts for the model.

/** `program` is the one whose manual could help. */
export type Doubt =
  | { kind: 'not-installed'; name: string; install: string | undefined }
  | { kind: 'unlisted-flag'; program: string; flag: string }
  /** `does` is the entry's account of what BSD's version makes of the arguments. */
  | { kind: 'misleading-form'; program: string; does: string }
  | { kind: 'needs-own-shell'; name: string; lacks: string }
  | { kind: 'no-path' | 'no-branch' | 'no-script' | 'made-up-host' | 'dropped-detail' | 'old-bash'; name: string }
  /** One that only complained also printed something, and so may have done most of its job. `isReal`: it was no rehearsal. */
  | { kind: 'trial-failed' | 'trial-complained'; program: string | undefined; complaint: string; isReal?: boolean }
  | { kind: 'printed-nothing' | 'counted-nothing'; isReal?: boolean }
  | { kind: 'too-wide' | 'ranks-folders' | 'unasked-change' | 'not-a-search' | 'same-as-failed' | 'same-as-revised' }
  /** With no `word`, the model was unsure where to end. */
  | { kind: 'unsure'; word: string | undefined }
  | { kind: 'inconsistent' | 'second-choice' | 'without-instructions' };

/** How surely each kind makes a command wrong. */
const WEIGHTS: Record<Doubt['kind'], number> = {
  'not-a-search': 20,
  'same-as-failed': 6,
  'same-as-revised': 6,
  'trial-failed': 4,
  'misleading-form': 4,
  'old-bash': 4,
  'no-path': 4,
  'no-branch': 4,
  'no-script': 4,
  'made-up-host': 4,
  'trial-complained': 3,
  'not-installed': 3,
  'unlisted-flag': 3,
  'needs-own-shell': 3,
  'dropped-detail': 2,
  'ranks-folders': 2,
  'printed-nothing': 1,
  'counted-nothing': 1,
  'too-wide': 1,
  'unasked-change': 0,
  unsure: 0,
  inconsistent: 0,
  'second-choice': 0,
  'without-instructions': 0,
};

export const weightOf = ({ kind }: Doubt): number => WEIGHTS[kind];
