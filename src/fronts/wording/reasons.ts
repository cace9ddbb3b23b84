// The reasons of a verdict, in words.
import type { Risk } from '../../core/risk.ts';
import { capitalised, count, listed, type Wording, worded } from '../../core/words.ts';
import type { Cause, Condition, SizeLimit } from '../../effects/cause.ts';
import type { FileAction } from '../../effects/effects.ts';
import { LONGEST_COMMAND } from '../../effects/shell/syntax.ts';
import { withEllipses } from '../../effects/shell/value.ts';
import type { FileCause, Reason, Verdict } from '../../safety/verdict.ts';

const CONDITIONS: Wording<Condition> = {
  flavour: ({ name }) => `With ${name}'s tools`,
  launcher: ({ name }) => `If ${name} runs its arguments`,
  'worst-value': ({ name }) => `Depending on ${name}`,
  'place-of-match': 'Depending on where it matches',
};

const LIMITS: Record<SizeLimit, string> = {
  length: `It is longer than ${count(LONGEST_COMMAND, 'character')}`,
  nesting: 'It is nested too deeply',
  expansion: 'It expands to too many commands',
};

const VERBS: Record<FileAction, string> = {
  list: 'lists',
  read: 'reads',
  create: 'creates',
  write: 'writes',
  edit: 'changes',
  alter: 'changes the mode, owner or time of',
  move: 'moves',
  delete: 'deletes',
};

/** A program keeps its case at the start of a sentence, but "the shell" and "the edit" do not. */
function actor({ program, supposing, elsewhere }: Pick<FileCause, 'program' | 'supposing' | 'elsewhere'>): string {
  if (elsewhere) return `On ${elsewhere}, ${program}`;
  return !supposing && program.includes(' ') ? capitalised(program) : program;
}

const does = (cause: FileCause, object: string): string => `${actor(cause)} ${VERBS[cause.action]} ${object}`;

const REASONS: Wording<Reason> = {
  program: ({ program, does: what }) => `${program} ${what}.`,
  files: (cause) => {
    const paths = cause.paths.map(({ shown, withContents }) => (withContents ? `${shown} with all in it` : shown));
    return `${does(cause, listed([...new Set(paths)]))}.`;
  },
  'whole-folder': (cause) => {
    const { folder, action } = cause;
    if (folder === 'home') return `${does(cause, 'your whole home folder')}.`;
    if (folder !== 'root') return `${does(cause, `the system folder ${folder.system}`)}.`;
    return `${does(cause, action === 'edit' ? 'files all over the file system' : 'the whole file system')}.`;
  },
  disk: (cause) => `${actor(cause)} overwrites the disk ${cause.shown}.`,
  'drift-home': (cause) => `${does(cause, cause.shown)}, which holds Drift's own settings or saved copies.`,
  'access-file': (cause) => `${does(cause, cause.shown)}, which controls access to this machine.`,
  'system-file': (cause) => `${does(cause, cause.shown)}, which belongs to the system.`,
  'relied-on-file': (cause) => `${does(cause, cause.shown)}, which other tools rely on.`,
  'precious-file': (cause) => `${actor(cause)} replaces all of ${cause.shown}. Safer: keep a copy, or append with >>.`,

  'empty-variable': ({ program, subject, ifEmpty }) =>
    `If a variable in ${subject} is empty, ${program} works on ${ifEmpty} instead. Safer: write it as \${NAME:?}.`,
  'stray-space': ({ subject }) => `${subject} stands alone among the paths. Is the space beside it a slip?`,
  'glob-destination': ({ program, subject }) =>
    `${program} takes a match of ${subject} as its destination, and overwrites it. Safer: name the destination.`,
  'archive-name': ({ subject }) =>
    `${subject} stands where the archive's name belongs, so that file is overwritten. Safer: name the archive first.`,
  'many-onto-one': ({ subject }) =>
    `Several files are moved onto the one name ${subject}, and only the last survives. Safer: make the folder first and end its name with a slash, or use mv -n.`,
  'clobbers-input': ({ subject }) =>
    `${subject} is emptied before it is read. Safer: write to another file, then rename that.`,
  'empties-file': (cause) => `${actor(cause)} empties ${cause.subject}.`,
  'delete-before-filter': '-delete stands before the tests, so it deletes everything. Safer: put it last.',
  'unseen-code': ({ program }) =>
    `${program} runs commands that are made up as it goes, unseen. Safer: look at them first, without the last pipe.`,
  'download-run': ({ program }) =>
    `${program} runs code straight from the network. Safer: save it to a file, read it, then run it.`,
  'secret-sent': ({ program }) => `${program} sends secrets off this machine.`,
  'fork-bomb': ({ subject }) =>
    `${subject ? `The function ${subject} starts copies of itself` : 'The script forks'} without end: a fork bomb.`,

  'unknown-path': ({ subject }) => `A path is known only when the command runs: ${subject}.`,
  'unknown-program': ({ subject }) => `Which program ${subject} runs is known only when the command runs.`,
  'unknown-matches': ({ subject }) => `What ${subject} matches depends on the shell and its options.`,
  'unknown-code': 'Part of the code that it runs is known only at run time.',
  'unfollowed-syntax': ({ subject }) => `Drift does not follow what the shell makes of ${subject}.`,
  'invalid-syntax': ({ subject }) => `It is not valid bash (${subject}).`,
  'shell-function': ({ subject }) => `${subject} is a function of your shell's, which Drift cannot see into.`,
  recursion: ({ subject }) => `The function ${subject} calls itself.`,
  'code-in-value': ({ subject }) => `The value of ${subject} holds a command that bash may run.`,
  'code-in-test': 'A test holds a command that bash may run.',
  'risky-variable': ({ subject }) => `Setting ${subject} can change what programs do.`,
  'fish-escape': 'fish reads a backslash in single quotes otherwise than bash does.',
  'faulty-entry': ({ subject }) => `An entry of yours is not used. ${subject}`,
  'mcp-tool': ({ server, host }) =>
    `It is a tool of the server ${server}${host ? `, and sends these arguments to ${host}` : ''}. Undo cannot know what it does.`,
  'too-complex': ({ limit }) => `${LIMITS[limit]}, so it cannot be checked. Put it in a script file.`,

  'listed-folder': 'It deletes the root, a system folder or the home folder.',
  'listed-permissions': 'It changes the permissions or owner of the whole file system.',
  'listed-disk': 'It erases a disk.',
  'listed-fork-bomb': 'It is a fork bomb.',
  'user-block': ({ subject }) => `Your config.json blocks "${subject}".`,
  'user-raise': ({ subject }) => `Your config.json marks "${subject}" as high risk.`,
  target: ({ subject }) => `It acts on ${subject}.`,
  'read-only': 'It only reads.',
  'reads-network': 'It only reads, over the network.',
  'reads-secrets': 'It reads files that may hold secrets.',
  blocked: 'Drift will not run this. If you mean it, you can still type it yourself.',
};

export const conditionText = (condition: Condition): string => worded(CONDITIONS, condition);

export function reasonText(reason: Reason | Cause): string {
  const condition = 'supposing' in reason && reason.supposing ? `${conditionText(reason.supposing)}: ` : '';
  return withEllipses(condition + worded(REASONS, reason as Reason));
}

/** The first reason is the gravest. */
export const mainReason = ({ reasons: [first] }: Verdict): string => (first ? reasonText(first) : '');

/** As JSON output has it. */
export function verdictJson({ risk, readOnly, reasons }: Verdict): {
  risk: Risk;
  readOnly: boolean;
  reasons: { rule: string; message: string }[];
} {
  return { risk, readOnly, reasons: reasons.map((reason) => ({ rule: reason.rule, message: reasonText(reason) })) };
}
