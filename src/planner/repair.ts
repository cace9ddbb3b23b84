// Tells a model what is wrong with its answer.
import { isAkin, wordsOf } from '../context/similarity.ts';
import { clipped } from '../core/words.ts';
import { manualFor } from '../manual/manual.ts';
import type { Message } from '../model/model.ts';
import type { Attempt } from './planner.ts';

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
  const complaint = fault
    ? `That reply ${fault}.`
    : doubts.map((doubt) => (isRemote && doubt.discreet) || doubt.text).join(' ');
  const manual = skip.includes('manual') ? '' : manualLines(doubts.find(({ program }) => program)?.program, request);
  return [
    { role: 'assistant', content: text },
    { role: 'user', content: `${complaint}${manual}\nAnswer again${isRevised ? '.' : `: ${request}`}` },
  ];
}
