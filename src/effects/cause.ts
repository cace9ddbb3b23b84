// What the analysis finds to be unknown or harmful. fronts/wording/reasons.ts puts it into words.

/** A condition on which effects are recorded that may well not happen. */
export type Condition =
  /** The machine has the tools of `name`, the program `name` runs its arguments, or the word `name` is the worst that it can be. */
  { kind: 'flavour' | 'launcher' | 'worst-value'; name: string } | { kind: 'place-of-match' };

/** A command that is past one of these is not read to its end. */
export type SizeLimit = 'length' | 'nesting' | 'expansion';

/** A mistake or a danger that has a rule of its own name. `subject` is the word concerned. */
export type Hazard = { program: string; subject: string } & (
  | { kind: 'empty-variable'; ifEmpty: string }
  | { kind: 'stray-space' | 'glob-destination' | 'archive-name' | 'many-onto-one' | 'clobbers-input' | 'empties-file' }
  | { kind: 'delete-before-filter' | 'unseen-code' | 'download-run' | 'secret-sent' }
);

export type Cause = { supposing?: Condition | undefined } & (
  | Hazard
  /** `does` is what the program's entry or handler says of this call, such as "restarts a service". */
  | { kind: 'program'; program: string; does: string }
  | {
      kind: 'unknown-path' | 'unknown-program' | 'unknown-matches' | 'unfollowed-syntax' | 'invalid-syntax';
      subject: string;
    }
  | { kind: 'shell-function' | 'recursion' | 'code-in-value' | 'risky-variable' | 'faulty-entry'; subject: string }
  | { kind: 'unknown-code' | 'code-in-test' | 'fish-escape' }
  /** With no `subject`, it is a script and not a function. */
  | { kind: 'fork-bomb'; subject?: string }
  | { kind: 'mcp-tool'; server: string; host: string | undefined }
  | { kind: 'too-complex'; limit: SizeLimit }
);
