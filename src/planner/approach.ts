// What to give the model for each attempt.
import { terms } from '../context/relevance.ts';
import { clipped } from '../core/words.ts';
import { manualFor } from '../manual/manual.ts';
import type { Message } from '../model/model.ts';
import { readRequest } from './particulars.ts';
import type { Approach, Attempt, PlanningTask } from './planner.ts';
import type { ReplyFormat } from './prompt.ts';
import { Cookbook, type Match } from './recipes.ts';

interface Situation extends PlanningTask {
  /** The user has said more since the request, so repeating that alone would undo it. */
  revised: boolean;
  format: ReplyFormat;
  remote: boolean;
  skip: string;
}

const RECIPES_AT_ONCE = 3;
/** Below this, a recipe misleads a small model more often than it helps. */
const CLOSE = 0.62;
/** From here on, the recipe is for the same task in other words. */
const SAME = 0.84;
const ANOTHER_SAMPLE = 0.7;

let cookbook: Cookbook | undefined;

function nearest({ request, context, skip }: Situation, most: number): Match[] {
  if (skip.includes('recipes')) return [];
  cookbook ??= new Cookbook(context.tools);
  return cookbook.nearest(request, readRequest(request, context), most, !skip.includes('names'));
}

/** The flags in the program's manual that share the most words with the request. */
function manualLines(program: string | undefined, request: string): string {
  const wanted = new Set(terms(request));
  const flags = (program ? (manualFor(program)?.paragraphs ?? []) : [])
    .filter(({ term }) => term.startsWith('-'))
    .map(({ term, text }) => `${term}: ${clipped(text.split('. ', 1).join(''), 90)}`);
  const scored = flags
    .map((line) => ({ line, shared: new Set(terms(line).filter((word) => wanted.has(word))).size }))
    .filter(({ shared }) => shared > 0);
  const lines = scored
    .sort((a, b) => b.shared - a.shared)
    .slice(0, 3)
    .map(({ line }) => line);
  return lines.length > 0 ? `\nFrom the manual of ${program}:\n${lines.join('\n')}` : '';
}

function faultNamed({ text, fault, candidate }: Attempt, { request, revised, remote, skip }: Situation): Message[] {
  const doubts = candidate?.doubts ?? [];
  const complaint = fault
    ? `That reply ${fault}.`
    : doubts.map((doubt) => (remote && doubt.discreet) || doubt.text).join(' ');
  const manual = skip.includes('manual') ? '' : manualLines(doubts.find(({ program }) => program)?.program, request);
  return [
    { role: 'assistant', content: text },
    { role: 'user', content: `${complaint}${manual}\nAnswer again${revised ? '.' : `: ${request}`}` },
  ];
}

/** A small model tends to repeat an answer that it is shown, so it gets fresh starts: the most promising first. */
function freshStarts(situation: Situation): Approach[] {
  const standsAlone = !situation.revised && !situation.corrects && !situation.earlier;
  const matches = nearest(situation, RECIPES_AT_ONCE);
  const [best] = matches;
  const closeness = standsAlone ? (best?.closeness ?? 0) : 0;
  const plain = { recipes: [], followUp: [] };
  const hint = { ...plain, hint: best };
  // The nearest comes last, where it weighs most.
  const examples = (most: number): Approach => ({ ...plain, recipes: matches.slice(0, most).reverse() });
  if (!best) return [plain];
  if (closeness >= SAME) return [hint, plain, examples(RECIPES_AT_ONCE)];
  if (closeness < CLOSE) return [plain, examples(RECIPES_AT_ONCE)];
  // The request may just as well mean one of the project's scripts.
  return situation.context.namesScript ? [plain, examples(2), hint] : [examples(2), plain, hint];
}

export function approachAfter(attempts: readonly Attempt[], situation: Situation): Approach {
  const [last, round] = [attempts.at(-1), attempts.length];
  const fresh = situation.format === 'text' ? freshStarts(situation) : [];
  const isUnreadable = round === 1 && !last?.candidate && !last?.fault?.includes('cut off');
  const start = isUnreadable ? undefined : fresh[round];
  if (start || !last) return start ?? { recipes: [], followUp: [] };
  const passed = round > 2 ? RECIPES_AT_ONCE : 0;
  return {
    recipes: nearest(situation, passed + RECIPES_AT_ONCE)
      .slice(passed)
      .reverse(),
    followUp: faultNamed(last, situation),
    temperature: round > 3 ? ANOTHER_SAMPLE : undefined,
  };
}
