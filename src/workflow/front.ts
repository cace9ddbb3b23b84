// What the path needs from a front end. It asks and shows through this, and knows no screen.

import type { Settings } from '../config/schema.ts';
import type { TerminalMemory } from '../context/terminal.ts';
import type { Author } from '../core/authors.ts';
import { DriftError, EXIT } from '../core/errors.ts';
import type { Plan, Question } from '../core/plan.ts';
import type { FileEffect } from '../effects/effects.ts';
import type { DirectWork } from '../effects/work.ts';
import type { World } from '../effects/world.ts';
import type { SetupDialog } from '../model/model.ts';
import type { Correction } from '../planner/corrections.ts';
import type { Doubt } from '../planner/doubt-kinds.ts';
import type { ReadOutput } from '../preview/read-output.ts';
import type { Checked } from '../safety/check.ts';
import type { Impact } from './impact.ts';

export interface Notes {
  corrections: Correction[];
  doubts: Doubt[];
  /** It was tried, and did not work. */
  hasFailed?: boolean;
  /** It came from a further attempt, and has fewer faults than the answer that was shown first. */
  isBetter?: boolean;
  /** Where the plan comes from, if not from the model. */
  source?: string;
}

/** Where a command comes from that Drift neither proposed nor runs. */
export interface Origin {
  by: Author;
  turn?: string | undefined;
  /** The folders whose projects are saved for what the effects leave unknown. With none, only the paths that they name are. */
  folders: string[];
  /** Those folders are saved only if a path turns out to be unsure, and not for the unknown code that it runs. */
  skipsUnknownCode?: boolean;
  /** It may start in any folder of those. */
  isFolderUnsure?: boolean;
  prompt?: string | undefined;
  /** Where its line was typed, if that has gone to another folder since. */
  startedIn?: string | undefined;
  /** The shell's functions that it may call, as bash would write them. */
  definitions?: string;
  /** It has syntax that Drift does not read. */
  isUnread?: boolean;
  /** What these effects fall on is not saved. */
  omits?(file: FileEffect): boolean;
}

/** A plan with its verdict. */
export interface Proposal extends Checked {
  query: string;
  plan: Plan;
  /** What is done, where that is not the plan's commands. It is not rehearsed, nor recorded unless it is done. */
  work?: DirectWork | undefined;
  notes?: Notes | undefined;
  /** The model's second choice, where this one is doubtful. */
  runnerUp?: Proposal | undefined;
  /** The model is still being asked. Both give this same command, with its notes and runner-up as they are in the end. */
  further?: { settled: Promise<Proposal>; stop(): Promise<Proposal> } | undefined;
  /** The same request would not call for the same command again. */
  unrepeatable?: boolean | undefined;
  /** What a yes rests on besides the commands. If that is another by the time of the run, the user is asked again. */
  precondition?: string;
  /** The command that was offered, if the user has edited it into this one. */
  corrects?: string | undefined;
  /** It is an earlier correction of the user's. */
  isLearned?: boolean | undefined;
  origin?: Origin;
  /** What the record shows in place of its commands. */
  recordedAs?: string | undefined;
}

/** What it takes to run a plan: `y` or Enter on its unedited line, `y` alone, or a typed word. */
export type Confirmation = 'enter' | 'key' | 'word';

export const WORD = 'yes';

export interface Offer {
  proposal: Proposal;
  impact: Impact | undefined;
  confirmation: Confirmation;
  /** The existing files that it would change without naming them, when it was shown. */
  reach?: string[] | undefined;
  /** Runs a read, where that is safe before a confirmation. Its output is only for the person's own screen. */
  readOutput?: ((signal?: AbortSignal) => Promise<ReadOutput | undefined>) | undefined;
  canRevise?: boolean;
  /** The stronger profile and its host, if there is one to ask. */
  stronger?: string | undefined;
  /** It can be run in a sandbox, where undo covers all of it. */
  canSandbox?: boolean | undefined;
  /** The user has settled the text, so it can only be run or turned down. */
  isFinal?: boolean;
}

export type Decision =
  | { action: 'run'; withoutSnapshot?: boolean }
  /** The front end takes the command for the user to edit and run themselves. */
  | { action: 'take' }
  /** The front end is to offer it again, in a sandbox with these rights. */
  | { action: 'sandbox'; network: boolean }
  /** Ask the model, where the plan came from elsewhere. */
  | { action: 'model' }
  | { action: 'stronger' }
  /** Show the runner-up. */
  | { action: 'other' }
  | { action: 'edit'; commands: string[] }
  | { action: 'revise'; words: string };

export interface Front extends SetupDialog {
  /** Whether there is a person to ask. */
  readonly interactive: boolean;
  /** Whether `decide` can add to the screen while it waits for a key. */
  readonly showsUpdates?: boolean;
  /** The command as far as it has streamed. Undefined when the model is done. */
  drafting(command: string | undefined): void;
  showPlan(proposal: Proposal): Promise<void>;
  showImpact(impact: Impact, world: World): Promise<void>;
  /** For a read that is only shown. */
  showOutput?(offer: Offer): Promise<void>;
  /** These three throw Cancelled if the user backs out, and are called only when `interactive`. */
  answer(question: Question): Promise<string>;
  decide(offer: Offer, world: World): Promise<Decision>;
  confirm(question: string): Promise<boolean>;
}

/** What the user allowed beforehand, with flags. */
export interface Consent {
  yes: boolean;
  force: boolean;
}

export interface Session {
  front: Front;
  settings: Settings;
  consent: Consent;
  world: World;
  terminal?: TerminalMemory;
  /** Its commands run in a sandbox. */
  sandbox?: { network: boolean } | undefined;
  /** The turn of a chat that its runs belong to. */
  turn?: string;
}

export const asDryRun = (session: Session): Session => ({
  ...session,
  settings: { ...session.settings, dry_run: true },
});

/** Returns if the user agrees, or has beforehand. `otherwise` starts the refusal: "Nothing was touched". */
export async function requireConsent({ front, consent }: Session, question: string, otherwise: string): Promise<void> {
  if (consent.yes) return;
  if (!front.interactive)
    throw new DriftError(`${otherwise}: there is no terminal to confirm on.`, 'Add --yes.', EXIT.refused);
  if (!(await front.confirm(question))) throw new DriftError(`${otherwise}.`, undefined, EXIT.refused);
}
