// How Drift and the files in shell/ talk.

export const ANSWER_DESCRIPTOR = 3;

/** Between the parts of an answer. */
export const SEPARATOR = '\x1f';

/** As shells report a job that Ctrl+Z stopped, on Linux and on macOS. */
export const SUSPENDED: readonly number[] = [148, 146];
