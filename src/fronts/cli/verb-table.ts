// Every verb's grammar, as data. Help, completions and the man page are made from it, and no verb's code loads early.

import { AGENT_NAMES } from '../../coding-agents/registry.ts';
import { ENGINES } from '../../config/schema.ts';
import type { Flag, Grammar } from '../../setup/grammar.ts';

export type Flags = Record<string, string | string[] | boolean | undefined>;

/** Returns the exit code. */
export type VerbHandler = (operands: string[], flags: Flags) => Promise<number>;

/** A handler cannot import the table of verbs, which imports it, so one that needs the table takes it. */
export type HandlerWithVerbs = (operands: string[], flags: Flags, verbs: readonly Verb[]) => Promise<number>;

export interface Verb extends Grammar {
  /** `request`: any words. `command`: what follows `--`. `paths`: names of files. A pattern: what the operands, joined by blanks, must match. */
  takes: 'request' | 'command' | 'paths' | RegExp;
  /** Another program waits for it many times an hour, so it starts without the parser of flags. */
  skipsFlagParser?: boolean;
  load(): Promise<HandlerWithVerbs>;
}

export interface Invoked {
  verb: Verb;
  flags: Flags;
  operands: string[];
}

const flag = (flags: string, about: string): Flag => ({ flags, about });

const YES = flag('-y, --yes', 'do not ask at low and medium risk, nor about a first download');
const VERBOSE = flag('-v, --verbose', 'show the model, token usage and timing');
const JSON_FLAG = flag('--json', 'write JSON');
const RUNNING = [
  YES,
  flag('-f, --force', 'with --yes, do not ask at high risk either'),
  flag('-n, --dry-run', 'show the command and what it would change, and stop'),
  flag('--no-snapshot', 'save nothing for undo'),
  flag('--timeout <seconds>', 'stop the command after this long; 0 is never'),
  VERBOSE,
];
const ANY_ENGINE = `${ENGINES.slice(0, -1).join(', ')} or ${ENGINES.at(-1)}`;
const MODEL = [
  flag('--provider <name>', `auto, ${ANY_ENGINE}`),
  flag('--endpoint <url>', "the model server's address"),
  flag('-m, --model <name>', "a model's or a profile's name, or a GGUF file"),
];
const PLANNING = [
  flag('-p, --print', 'write only the command, and run nothing'),
  flag('--json', 'write the command and its risk as JSON, and run nothing'),
  flag('--no-memory', 'neither recall this request nor use the last one'),
  ...RUNNING,
  ...MODEL,
];
const RESTORING = [
  flag('-y, --yes', 'do not ask'),
  flag('-f, --force', 'also restore files that have changed since; redo brings those back'),
  flag('-n, --dry-run', 'show what would be restored, and stop'),
  { ...flag('--only <path>', 'only this path and what is below it'), repeats: true },
  flag('--turn <id>', "all of that run's turn, and no other run"),
];
const SINCE = flag('--since <when>', 'only since then: 1h, 2d, yesterday or a date');
const SHELLS = ['zsh', 'bash', 'fish'];
const ONE_SHELL = /^(zsh|bash|fish)?$/;
const NOTHING = /^$/;
const RUN_ID = /^([0-9a-f][0-9a-f-]{3,35})?$/;

/** These bring large libraries, so they are a bundle of their own, which no other verb reads. */
const fronts = (): typeof import('./fronts.ts') => require(`${__dirname}/fronts.cjs`);

export const VERBS: Verb[] = [
  {
    name: 'suggest',
    about: 'propose a command, and run it if you agree',
    takes: 'request',
    usage: 'REQUEST…',
    flags: PLANNING,
    load: async () => (await import('./verbs/suggest.ts')).suggest,
  },
  {
    name: 'find',
    about: 'propose only a command that changes nothing',
    takes: 'request',
    usage: 'REQUEST…',
    flags: PLANNING,
    load: async () => (await import('./verbs/suggest.ts')).find,
  },
  {
    name: 'run',
    about: 'run your own command with a preview and undo',
    takes: 'command',
    usage: '-- COMMAND',
    flags: [
      ...RUNNING,
      flag('--sandbox', 'let it write only where undo has saved, with no network'),
      flag('--network', 'with --sandbox, allow the network'),
    ],
    load: async () => (await import('./verbs/run.ts')).run,
  },
  {
    name: 'check',
    about: 'say how risky a command is, and run nothing',
    takes: 'command',
    usage: '-- COMMAND',
    flags: [JSON_FLAG],
    load: async () => (await import('./verbs/check.ts')).check,
  },
  {
    name: 'explain',
    about: 'explain a command, from the manuals here',
    takes: 'request',
    usage: 'COMMAND…',
    flags: [JSON_FLAG, flag('--no-summary', 'do not ask the model'), VERBOSE, ...MODEL],
    load: async () => (await import('./verbs/explain.ts')).explain,
  },
  {
    name: 'fix',
    about: 'correct the last failed command',
    takes: 'command',
    usage: '[-- COMMAND]',
    flags: PLANNING,
    load: async () => (await import('./verbs/fix.ts')).fix,
  },
  {
    name: 'ask',
    about: 'get a plain answer, also about piped input',
    takes: 'request',
    usage: '[PROMPT…]',
    flags: [
      flag('--usage', 'report the tokens used, on stderr'),
      flag('-y, --yes', 'agree to first downloads'),
      VERBOSE,
      ...MODEL,
    ],
    load: async () => (await import('./verbs/ask.ts')).ask,
  },
  {
    name: 'chat',
    about: 'work with an agent whose changes can be undone',
    takes: 'request',
    usage: '[MESSAGE…]',
    flags: [
      flag('-c, --continue', "go on with this folder's last conversation"),
      flag('-r, --resume', 'pick a saved conversation, or give its id'),
      flag('--agent <name>', 'start as one of your named agents'),
      flag('--auto', 'do without asking what stays in the project and can be undone in full'),
      flag('--trust', "use this project's own skills, sub-agents and MCP servers without asking"),
      flag('-p, --print', 'do one turn without a terminal, and write the answer'),
      flag('--json', 'like --print, but write each event as a line of JSON'),
      flag('-y, --yes', 'agree to first downloads; with --print, approve low and medium risk too'),
      flag('-f, --force', 'with --print and --yes, approve high risk too'),
      ...MODEL,
    ],
    load: async () => fronts().chat,
  },
  {
    name: 'web',
    about: 'see your runs and the chat in a browser',
    takes: NOTHING,
    usage: '',
    flags: [
      flag('--port <n>', 'listen on this port; otherwise on a free one'),
      flag('--no-open', 'only print the address'),
      ...MODEL,
    ],
    load: async () => fronts().web,
  },
  {
    name: 'mcp',
    about: 'be an MCP server that runs commands with undo',
    takes: NOTHING,
    usage: '',
    flags: [],
    load: async () => fronts().mcp,
  },
  {
    name: 'history',
    about: 'list past runs, or the calls of one turn',
    takes: RUN_ID,
    usage: '[ID]',
    flags: [
      flag(
        '-s, --search <words>',
        "only runs with all these words in the request, the command or a changed file's name",
      ),
      SINCE,
      flag('--here', 'only runs in this folder'),
      flag('--file <path>', 'only runs that changed this file or folder'),
      flag('--corrections', 'only the commands that you corrected, and that Drift remembers'),
      flag('-i, --pick', 'choose one beside its diff, to run again, undo or edit'),
      flag('-l, --limit <n>', 'how many to list'),
      flag('--forget <id>', 'erase a run, and the copies for its undo'),
      JSON_FLAG,
    ],
    load: async () => (await import('./verbs/history.ts')).history,
  },
  {
    name: 'again',
    about: 'run a past command again, with a new check',
    takes: RUN_ID,
    usage: '[ID]',
    flags: RUNNING,
    load: async () => (await import('./verbs/again.ts')).again,
  },
  {
    name: 'undo',
    about: 'put back the files that a run changed',
    takes: RUN_ID,
    usage: '[ID]',
    flags: [...RESTORING, flag('--to <id>', 'undo that run and every later one in its project')],
    load: async () => (await import('./verbs/undo.ts')).undo,
  },
  {
    name: 'redo',
    about: 'take back an undo',
    takes: RUN_ID,
    usage: '[ID]',
    flags: RESTORING,
    load: async () => (await import('./verbs/undo.ts')).redo,
  },
  {
    name: 'restore',
    about: 'bring back files or folders, or list what was deleted',
    takes: 'paths',
    usage: '[PATH…]',
    flags: [
      flag('-l, --list', 'show its versions, and restore nothing'),
      flag('--limit <n>', 'how many to list'),
      flag('--from <id>', 'take the version from before that run'),
      flag('-y, --yes', 'do not ask'),
      flag('-n, --dry-run', 'show what would be restored, and stop'),
      flag('--names', 'without a path, write only the names of what was deleted here'),
      flag('--json', 'write the list as JSON'),
    ],
    namesFrom: 'drift restore --names',
    load: async () => (await import('./verbs/restore.ts')).restore,
  },
  {
    name: 'diff',
    about: 'show what a run changed',
    takes: RUN_ID,
    usage: '[ID]',
    flags: [
      flag('--since <when>', 'show the net change of all runs since then: 1h, 2d, yesterday or a date'),
      flag('--turn <id>', "show the net change of that run's turn"),
    ],
    load: async () => (await import('./verbs/diff.ts')).diff,
  },
  {
    name: 'cleanup',
    about: 'free the space that is held for undo',
    takes: RUN_ID,
    usage: '[ID]',
    flags: [
      flag('--all', 'delete all the copies that are kept for undo'),
      flag('--days <n>', 'delete those that are older than this'),
      flag('-y, --yes', 'do not ask'),
      flag('-n, --dry-run', 'say what would go, and stop'),
    ],
    load: async () => (await import('./verbs/cleanup.ts')).cleanup,
  },

  {
    name: 'guard',
    about: `get undo in: ${['shell', ...AGENT_NAMES].join(', ')}`,
    takes: /^((on|off)( \S+)?)?$/,
    usage: '[on|off] [TARGET]',
    words: ['on', 'off', 'shell', ...AGENT_NAMES],
    flags: [JSON_FLAG],
    load: async () => (await import('./verbs/guard.ts')).guard,
  },
  {
    name: 'hook',
    about: "answer a coding agent's hook; guard sets this up",
    takes: /^\S*$/,
    usage: 'CLIENT',
    words: AGENT_NAMES,
    flags: [],
    skipsFlagParser: true,
    load: async () => (await import('./verbs/hook.ts')).hook,
  },
  {
    name: 'doctor',
    about: 'check the installation',
    takes: NOTHING,
    usage: '',
    flags: [flag('--fix', 'repair what is safe to repair'), JSON_FLAG],
    load: async () => (await import('./verbs/doctor.ts')).doctor,
  },
  {
    name: 'config',
    about: 'list, get KEY, set KEY VALUE, unset KEY, edit or path',
    takes: /^(|list|edit|path|(get|unset) \S+|set \S+ .*)$/s,
    usage: '[ACTION]',
    words: ['list', 'get', 'set', 'unset', 'edit', 'path'],
    flags: [JSON_FLAG],
    load: async () => (await import('./verbs/config.ts')).config,
  },
  {
    name: 'models',
    about: 'list, pull NAME, use NAME, remove NAME, test [NAME] or add NAME [TEMPLATE]',
    takes: /^(|list|(pull|remove) \S+|use (\S+|.*\.gguf)|test( \S+|.*\.gguf)?|add \S+( \S+)?)$/,
    usage: '[ACTION]',
    words: ['list', 'pull', 'use', 'remove', 'test', 'add'],
    flags: [
      flag('-y, --yes', 'do not ask'),
      JSON_FLAG,
      flag('--provider <name>', `a new profile's engine: ${ANY_ENGINE}`),
      flag('--endpoint <url>', 'its server'),
      flag('-m, --model <name>', 'its model'),
      flag('--key-env <variable>', 'the variable that holds its key'),
      flag('--key-command <command>', 'or a command that prints its key'),
      flag('--command <command>', 'or a program that reads the prompt and prints the reply'),
      flag('--stronger', 'offer it as a second opinion under each proposed command'),
    ],
    load: async () => (await import('./verbs/models.ts')).models,
  },
  {
    name: 'setup',
    about: 'install Drift for your shell, or upgrade it',
    takes: ONE_SHELL,
    usage: '[SHELL]',
    words: SHELLS,
    flags: [
      flag('-y, --yes', 'download the model without asking'),
      flag('--no-model', 'do not offer the model'),
      flag('--key <key>', 'the key that asks Drift, such as alt-d'),
    ],
    load: async () => (await import('./verbs/setup.ts')).setup,
  },
  {
    name: 'init',
    about: "print the script for Drift's key, for your own dotfiles",
    takes: ONE_SHELL,
    usage: 'SHELL',
    words: SHELLS,
    flags: [],
    load: async () => (await import('./verbs/init.ts')).init,
  },
  {
    name: 'completion',
    about: 'print the completions',
    takes: ONE_SHELL,
    usage: 'SHELL',
    words: SHELLS,
    flags: [],
    load: async () => (await import('./verbs/init.ts')).completion,
  },
  {
    name: 'uninstall',
    about: 'take Drift out again',
    takes: NOTHING,
    usage: '',
    flags: [
      flag('-y, --yes', 'delete the history, chats, undo copies and models too, without asking'),
      flag('--keep-data', 'keep it, without asking'),
    ],
    load: async () => (await import('./verbs/uninstall.ts')).uninstall,
  },
  {
    name: 'widget',
    about: "the shell widgets' way in",
    takes: /^(plan|begin|finish) (zsh|bash|old-bash|fish) \d+ \w*$/,
    usage: 'PHASE SHELL PID DETAIL',
    flags: [],
    hidden: true,
    load: async () => (await import('./verbs/widget.ts')).widget,
  },
  {
    name: 'typed',
    about: "the way in for the shell's guard",
    takes: /^(begin|finish) (zsh|bash|fish) \d+ [\w-]+$/,
    usage: 'PHASE SHELL PID DETAIL',
    flags: [],
    hidden: true,
    skipsFlagParser: true,
    load: async () => (await import('./verbs/typed.ts')).typed,
  },
  {
    name: 'read-ahead',
    about: "the embedded engine's way to read a folder's summary before it is asked",
    takes: /^(zsh|fish)$/,
    usage: 'SHELL',
    flags: [],
    hidden: true,
    load: async () => (await import('./verbs/read-ahead.ts')).readAhead,
  },
];
