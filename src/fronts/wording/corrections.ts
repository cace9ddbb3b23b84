// What Drift has corrected in a command, in words.
import { type Wording, worded } from '../../core/words.ts';
import type { Correction } from '../../planner/corrections.ts';

const codeOf = (char: string): string => `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;

const CORRECTIONS: Wording<Correction> = {
  'quoted-name': ({ path }) => `Put quotes around ${path}.`,
  'quoted-text': ({ text }) => `Put single quotes around ${text}, so that it stays text.`,
  'unquoted-wildcard': ({ text }) => `Took the quotes off the wildcard in ${text}.`,
  'look-alike': ({ wrong, right }) => {
    const own = [...new Set(right)].filter((char) => !wrong.includes(char));
    return `The real name ${right} looks the same as yours, but has the character ${own.map(codeOf).join(', ')} in it.`;
  },
  'near-miss': ({ wrong, right }) => `There is no ${wrong}, so it uses ${right}.`,
  replaced: ({ wrong, right }) => `${wrong} → ${right}`,
  column: ({ name, path, wrong, right }) => `${name} is column ${right} of ${path}, not column ${wrong}.`,
  'is-folder': ({ path, program, flag }) => `${path} is a folder, so ${program} needs ${flag}.`,
  'has-no-folder': ({ path, program, flag }) => `The folder above ${path} is missing, so ${program} needs ${flag}.`,
  'not-executable': ({ path }) => `${path} is not executable.`,
  'suggested-by-git': 'git suggests it.',
  'needs-rights': 'It was refused for lack of rights.',
};

export const correctionText = (correction: Correction): string => worded(CORRECTIONS, correction);
