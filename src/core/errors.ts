export const EXIT = { failure: 1, usage: 2, refused: 3, cancelled: 130 } as const;

/** A failure that the user can act on: what went wrong, and what mends it. */
export class DriftError extends Error {
  readonly hint: string | undefined;
  readonly exitCode: number;

  constructor(message: string, hint?: string, exitCode: number = EXIT.failure) {
    super(message);
    this.hint = hint;
    this.exitCode = exitCode;
  }
}

export class Cancelled extends DriftError {
  constructor() {
    super('Cancelled.', undefined, EXIT.cancelled);
  }
}

export function usageError(message: string, hint?: string): DriftError {
  return new DriftError(message, hint, EXIT.usage);
}

/** The `ENOENT`-style code of a system error. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return (error as Error | undefined)?.message || errorCode(error) || String(error);
}

/** For reads where a missing or forbidden file is an answer, not a failure. */
export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The cause, and the mend where one is known. */
export function errorSentence(error: unknown): string {
  return [errorMessage(error), error instanceof DriftError && error.hint].filter(Boolean).join(' ');
}
