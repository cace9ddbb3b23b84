export const EXIT = { failure: 1, usage: 2, refused: 3, cancelled: 130 } as const;

/** A failure that the user can act on: what went wrong, and what mends it. */
export class DriftError extends Error {
  override readonly name: string = 'DriftError';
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

/** There is no such path. Node itself refuses one with NUL in it, which is how effects mark a part that is not known. */
export const MISSING: readonly string[] = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];
/** The user may not do that. */
export const DENIED: readonly string[] = ['EACCES', 'EPERM', 'EROFS'];
export const DISK_FULL: readonly string[] = ['ENOSPC', 'EDQUOT'];
export const UNREACHABLE: readonly string[] = [...MISSING, ...DENIED];
/** A file cannot be written there. */
export const UNWRITABLE: readonly string[] = [...UNREACHABLE, 'EEXIST', 'EISDIR', ...DISK_FULL];
/** What `JSON.parse` and `new RegExp` throw. */
export const MALFORMED: readonly string[] = ['SyntaxError'];

/** Undefined if `work` fails with one of the `expected` error codes or names. Any other error is thrown. */
export function attempt<T>(expected: readonly string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (expected.includes(errorCode(error) ?? (error as Error | undefined)?.name ?? '')) return undefined;
    throw error;
  }
}

/** The cause, and the mend where one is known. */
export function errorSentence(error: unknown): string {
  return [errorMessage(error), error instanceof DriftError && error.hint].filter(Boolean).join(' ');
}
