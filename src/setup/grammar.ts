export interface Flag {
  /** In commander's notation: `-y, --yes`, `--limit <n>`. */
  flags: string;
  about: string;
  repeats?: boolean;
}

/** What help, completions and the man page need to know of a verb. */
export interface Grammar {
  name: string;
  about: string;
  usage: string;
  flags: Flag[];
  /** Words to complete after the verb. */
  words?: string[];
  /** A command that prints more of those, one to a line. They are offered beside the files. */
  namesFrom?: string;
  hidden?: boolean;
}
