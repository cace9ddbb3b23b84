// Takes one program's arguments apart by its manual. `drift explain` shows the result, and the planner looks for faults in it.
import { type Manual, manualFor } from './manual.ts';
import type { Paragraph } from './roff.ts';

export interface Piece {
  /** As it was written, with its value. */
  text: string;
  kind: 'flag' | 'subcommand' | 'operand';
  meaning?: Paragraph | undefined;
  /** A flag that is nowhere in the manual. */
  unlisted?: boolean;
}

export interface Dissection {
  manual: Manual | undefined;
  pieces: Piece[];
  /** The words of a command that this one runs. */
  inner: string[][];
}

/** Their first operand starts another command, after this many of their own. */
const WRAPPERS: Record<string, number> = {
  sudo: 0,
  doas: 0,
  env: 0,
  xargs: 0,
  nice: 0,
  nohup: 0,
  time: 0,
  watch: 0,
  stdbuf: 0,
  exec: 0,
  command: 0,
  timeout: 1,
  ssh: 1,
};
const HANDS_ON = /^(python[\d.]*|node|perl|ruby|sh|bash|zsh|npx|awk)$/;
/** Letters without a dash are flags in their first argument. */
const DASHLESS = /^(tar|ps)$/;

/** Whether a term such as "-n, --lines=NUM" or "-name pattern" shows a value that may be the next word. */
function takesValue({ term }: Paragraph): boolean {
  return term.split(/, +/).some((form) => /^-[\w-]+(=| +(?![-[])\S|<)/.test(form));
}

function readFlag(words: string[], manuals: Manual[], dash: string = ''): Piece[] {
  const word = dash + (words.shift() ?? '');
  const lookUp = (name: string): Paragraph | undefined =>
    manuals.map((manual) => (dash ? manual.word(name.slice(1)) : undefined) ?? manual.flag(name)).find(Boolean);
  const piece = (name: string, attached: string): Piece => {
    const meaning = lookUp(name);
    const value =
      meaning && !attached && takesValue(meaning) && !/^--?[a-z]{2}/i.test(words[0] ?? '') ? words.shift() : undefined;
    const text = `${dash ? name.slice(1) : name}${attached}${value === undefined ? '' : ` ${value}`}`;
    return {
      text,
      kind: 'flag',
      meaning,
      unlisted: !meaning && manuals.length > 0 && !manuals.some((manual) => manual.mentions(name)),
    };
  };
  const [name = ''] = word.split('=', 1);
  if (/^-\d+$/.test(word) && !(word.length > 2 && lookUp(word.slice(0, 2))))
    return [{ text: word, kind: 'flag', meaning: lookUp(word) ?? lookUp('-NUM') ?? lookUp('-#') ?? lookUp('-n') }];
  const isWholeWord = manuals[0]?.name === 'find' || manuals.length === 0 || (name.length > 2 && !dash && lookUp(name));
  if (word.startsWith('--') || isWholeWord) return [piece(name, word.slice(name.length))];
  const [digits = ''] = /^-\d+(?=\D)/.exec(word) ?? [];
  if (digits) return [digits, `-${word.slice(digits.length)}`].flatMap((part) => readFlag([part], manuals));
  const pieces: Piece[] = [];
  for (let at = 1; at < word.length; at++) {
    const meaning = lookUp(`-${word[at]}`);
    const rest = word.slice(at + 1);
    const restIsNoFlag = /^[^a-z]/i.test(rest) && !lookUp(`-${rest.charAt(0)}`);
    const attaches =
      !dash && (restIsNoFlag || (meaning !== undefined && (takesValue(meaning) || /^-\w\[/.test(meaning.term))));
    pieces.push(piece(`-${word[at]}`, attaches ? rest : ''));
    if (attaches) break;
  }
  return pieces;
}

/** `fallback` stands in where there is no man page. */
export function dissect(program: string, args: readonly string[], fallback?: Manual): Dissection {
  const own = fallback ?? manualFor(program);
  const result: Dissection = { manual: own, pieces: [], inner: [] };
  const manuals = own ? [own] : [];
  const subcommands: string[] = [];
  const words = [...args];
  let operands = 0;
  let flagsEnded = false;
  if (DASHLESS.test(program) && /^[a-z]+$/i.test(words[0] ?? '')) result.pieces.push(...readFlag(words, manuals, '-'));
  for (let word = words[0]; word !== undefined; word = words[0]) {
    const isMode = program === 'chmod' && /^-[rwx]+$/.test(word);
    if (program === 'find' && /^-(exec|ok)(dir)?$/.test(word)) {
      const end = words.findIndex((other) => other === ';' || other === '+');
      const [, ...command] = words.splice(0, end < 0 ? words.length : end);
      result.pieces.push({ text: `${word} … ${words.shift() ?? ''}`, kind: 'flag', meaning: own?.flag(word) });
      result.inner.push(command);
    } else if (word === '--' && !flagsEnded) flagsEnded = words.shift() !== undefined;
    else if (/^-[^\s\0]/.test(word) && !flagsEnded && !isMode) result.pieces.push(...readFlag(words, manuals));
    else if (Object.hasOwn(WRAPPERS, program) && operands >= (WRAPPERS[program] ?? 0) && !/^\w+=/.test(word))
      result.inner.push(words.splice(0));
    else {
      words.shift();
      const page =
        operands === 0 &&
        /^[a-z][\w-]+$/.test(word) &&
        /^(git|npm|docker|cargo|kubectl|ip|btrfs|openssl|podman|pip3?|gh|go)$/.test(program)
          ? manualFor(program, ...subcommands, word)
          : undefined;
      const isVerb =
        operands === 0 &&
        (subcommands.length > 0 || /^(apt(-\w+)?|systemctl|brew|launchctl|diskutil|dnf|tmux)$/.test(program));
      const meaning = page
        ? { term: page.name, text: page.summary, section: 'NAME' }
        : isVerb || (program === 'find' && word === '!')
          ? manuals[0]?.word(word)
          : undefined;
      result.pieces.push({ text: word, kind: meaning ? 'subcommand' : 'operand', meaning });
      if (page) {
        subcommands.push(word);
        // git's diff and log options are shared by commands whose own pages only point at them.
        manuals.splice(
          0,
          manuals.length,
          page,
          ...(program === 'git' && /^(show|stash|reflog|shortlog|whatchanged|blame)$/.test(word)
            ? [manualFor('git', 'log') ?? page]
            : []),
        );
      } else operands++;
      // From here on the flags are not this page's: they are a script's, or those of a subcommand that has no page.
      if (
        !page &&
        (HANDS_ON.test(program) ||
          (operands === 1 &&
            subcommands.length === 0 &&
            /^(git|npm|docker|cargo|kubectl|go|pip3?|gh|openssl)$/.test(program)))
      )
        manuals.length = 0;
      flagsEnded ||= program === 'echo' || program === 'printf';
    }
  }
  return result;
}
