// Tells a model what is wrong with its answer.

import { isAkin, wordsOf } from '../context/similarity.ts';
import { clipped, type Wording, worded } from '../core/words.ts';
import { manualFor } from '../manual/manual.ts';
import type { Message } from '../model/model.ts';
import type { Doubt } from './doubt-kinds.ts';
import type { Attempt } from './planner.ts';

const TRIED = 'Tried on a throw-away copy, it';
const failed = ({ complaint }: { complaint: string }): string =>
  `${TRIED} failed${complaint ? `: ${complaint}` : ' with an error.'}`;

const DOUBTS: Wording<Doubt> = {
  'not-installed': ({ name }) => `${name} is not installed.`,
  'unlisted-flag': ({ program, flag }) => `${flag} is not in this machine's manual for ${program}.`,
  'misleading-form': ({ program, does }) => `This machine's ${program} ${does || 'refuses these arguments'}.`,
  'old-bash': ({ name }) => `This machine's bash is version 3.2, which lacks ${name}.`,
  'needs-own-shell': ({ name, lacks }) => `${name} would run in a new shell, which has no ${lacks}.`,
  'no-path': ({ name }) => `There is no ${name}.`,
  'no-branch': ({ name }) => `There is no branch ${name}.`,
  'no-script': ({ name }) => `This project has no script ${name}.`,
  'made-up-host': ({ name }) => `${name} is made up: the request does not name it.`,
  'dropped-detail': ({ name }) => `The request says ${name}, and the command does not use it.`,
  'trial-failed': failed,
  'trial-complained': failed,
  'printed-nothing': `${TRIED} printed nothing and changed nothing, which may be right.`,
  'counted-nothing': `${TRIED} counted nothing, which may be right.`,
  'too-wide': 'It goes through the whole file system, and the user may mean only this folder.',
  'unasked-change': 'It changes something, and the user may only want to see something.',
  'ranks-folders': 'It lists folders too, and the request asks for files.',
  'not-a-search': 'It may change something, and this is only a search.',
  'same-as-failed': 'It is the same as the command that failed.',
  'same-as-revised': 'It is the command that the user asked to change.',
  // These arise only once all attempts are made.
  unsure: '',
  inconsistent: '',
  'second-choice': '',
  // Only the taught model gets this one, and it is told no fault.
  'without-instructions': '',
};

/** The flags in the program's manual that share the most words with the request. */
function manualLines(program: string | undefined, request: string): string {
  const wanted = [...new Set(wordsOf(request))].filter((word) => word.length > 3);
  const sharedBy = (line: string): number =>
    wanted.filter((word) => wordsOf(line).some((other) => isAkin(word, other))).length;
  const lines = (program ? (manualFor(program)?.paragraphs ?? []) : [])
    .filter(({ term }) => term.startsWith('-'))
    .map(({ term, text }) => `${term}: ${clipped(text.split('. ', 1).join(''), 90)}`)
    .map((line) => ({ line, shared: sharedBy(line) }))
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared)
    .slice(0, 3)
    .map(({ line }) => line);
  return lines.length > 0 ? `\nFrom the manual of ${program}:\n${lines.join('\n')}` : '';
}

/** `isRevised`: the user has said more since the request, so repeating that alone would undo it. */
export function faultNamed(
  { text, fault, candidate }: Attempt,
  situation: { request: string; isRevised: boolean; isRemote: boolean; skip: string },
): Message[] {
  const { request, isRevised, isRemote, skip } = situation;
  const doubts = candidate?.doubts ?? [];
  // A complaint can quote what the trial read, which stays on this machine.
  const told = (doubt: Doubt): Doubt => (isRemote && 'complaint' in doubt ? { ...doubt, complaint: '' } : doubt);
  const complaint = fault ? `That reply ${fault}.` : doubts.map((doubt) => worded(DOUBTS, told(doubt))).join(' ');
  const [program] = doubts.flatMap((doubt) => ('program' in doubt && doubt.program) || []);
  const manual = skip.includes('manual') ? '' : manualLines(program, request);
  return [
    { role: 'assistant', content: text },
    { role: 'user', content: `${complaint}${manual}\nAnswer again${isRevised ? '.' : `: ${request}`}` },
  ];
}
