import { type Wording, worded } from '../../core/words.ts';
import type { Doubt } from '../../planner/doubt-kinds.ts';

const tried = (isReal: boolean | undefined): string =>
  isReal ? 'When Drift tried it, it' : 'Tried on a throw-away copy, it';

const DOUBTS: Wording<Doubt> = {
  'not-installed': ({ name, install }) =>
    `${name} is not installed.${install ? ` It may come with \`${install}\`.` : ''}`,
  'unlisted-flag': ({ program, flag }) => `${flag} is not in this machine's manual for ${program}.`,
  'misleading-form': ({ program, does }) => `This machine's ${program} ${does || 'refuses these arguments'}.`,
  'old-bash': ({ name }) => `This machine's bash is version 3.2, which lacks ${name}.`,
  'needs-own-shell': ({ name, lacks }) =>
    `${name} would run in a new shell, which has no ${lacks}. Type it yourself, or use Drift's key.`,
  'no-path': ({ name }) => `There is no ${name}.`,
  'no-branch': ({ name }) => `There is no branch ${name}.`,
  'no-script': ({ name }) => `This project has no script ${name}.`,
  'made-up-host': ({ name }) => `${name} is made up: the request does not name it.`,
  'dropped-detail': ({ name }) => `The request says ${name}, and the command does not use it.`,
  'trial-failed': ({ complaint, isReal }) => `${tried(isReal)} failed: ${complaint}`,
  'trial-complained': ({ complaint, isReal }) => `${tried(isReal)} failed: ${complaint}`,
  'printed-nothing': ({ isReal }) => `${tried(isReal)} printed nothing and changed nothing, which may be right.`,
  'counted-nothing': ({ isReal }) => `${tried(isReal)} counted nothing, which may be right.`,
  'too-wide': 'It goes through the whole file system. Check that you meant more than this folder.',
  'unasked-change': 'It changes something, and you may only have asked to see something.',
  'ranks-folders': 'It lists folders too, and you asked for files.',
  'not-a-search': 'It may change something, and this is only a search.',
  'same-as-failed': 'It is the same as the command that failed.',
  'same-as-revised': 'It is the command that you asked to change.',
  unsure: ({ word }) =>
    `The model was not sure ${word ? `of \`${word}\`` : 'whether the command needs more at its end'}. Check that part, or say more exactly what you want.`,
  inconsistent: 'Asked again, the model gave another command. Compare the two, or say more exactly what you want.',
  'second-choice': "This was the model's second choice.",
  'without-instructions': 'The model did not manage with your instructions, and wrote this without them.',
};

export const doubtText = (doubt: Doubt): string => worded(DOUBTS, doubt);

export const NO_GOOD_ANSWER = 'Drift has no good answer. Say it another way, or ask a stronger model.';
