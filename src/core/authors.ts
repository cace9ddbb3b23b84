/** Who ran a command that Drift only guards: `shell` for a typed line, or else the name of a coding agent. */
export type Author = string;

export const isAgent = (author: Author | undefined): author is Author & { isAgent: true } =>
  author !== undefined && author !== 'shell';
