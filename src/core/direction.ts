/** Which way a run's changes are restored. */
export type Direction = 'undo' | 'redo';
