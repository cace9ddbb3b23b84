// What to give the model for each attempt.
import { terms } from '../context/relevance.ts';
import { clipped } from '../core/words.ts';
import { manualFor } from '../manual/manual.ts';
import type { Message } from '../model/model.ts';
import { readRequest } from './particulars.ts';
import type { Approach, Attempt, PlanningTask } from './planner.ts';
import type { ReplyFormat } from './prompt.ts';
import { Cookbook, type Match, type Recipe } from './recipes.ts';

interface Situation extends PlanningTask {
  /** The user has said more since the request, so repeating that alone would undo it. */
  revised: boolean;
  format: ReplyFormat;
  remote: boolean;
  skip: string;
}

const RECIPES_AT_ONCE = 3;
/** Below this, a recipe misleads a small model more often than it helps. */
const CLOSE = Number(process.env.CLOSE ?? 0.65);
/** What it takes where the request may just as well mean one of the project's scripts. */
const SURE = 0.9;
/** A recipe that is this much less close than the nearest is not worth the time to read it. */
const RUNNER_UP = Number(process.env.RUNNER ?? 0.9);
const ANOTHER_SAMPLE = 0.7;

let cookbook: Cookbook | undefined;

function nearest({ request, context, skip }: Situation, most: number): Match[] {
  if (skip.includes('recipes')) return [];
  cookbook ??= new Cookbook(context.tools);
  return cookbook.nearest(readRequest(request, context), most, !skip.includes('names'));
}

/** The nearest comes last, where it weighs most. */
export function firstApproach(situation: Situation): Approach {
  const standsAlone = !situation.revised && !situation.corrects && !situation.earlier;
  const matches = standsAlone ? nearest(situation, 2) : [];
  const least = Math.max(situation.context.namesScript ? SURE : CLOSE, (matches[0]?.closeness ?? 0) * RUNNER_UP);
  return { recipes: matches.filter(({ closeness }) => closeness >= least).reverse(), followUp: [] };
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

export function nextApproach(attempts: readonly Attempt[], situation: Situation): Approach {
  const last = attempts.at(-1) as Attempt;
  const recipes = (from: number): Recipe[] =>
    nearest(situation, from + RECIPES_AT_ONCE)
      .slice(from)
      .reverse();
  const shown = Math.max(...attempts.map((attempt) => attempt.recipes.length));
  const round = attempts.length;
  const temperature = round > 3 ? ANOTHER_SAMPLE : undefined;
  if (situation.format === 'json' || !last.candidate)
    return { recipes: recipes(round < 3 ? 0 : round), followUp: faultNamed(last, situation), temperature };
  // A small model tends to repeat an answer that it is shown, so it first gets fresh starts.
  if (round === 1) return { recipes: shown > 0 ? [] : recipes(0), followUp: [] };
  if (round === 3) return { recipes: last.recipes, followUp: faultNamed(last, situation) };
  return { recipes: recipes(round === 2 ? shown : round + 1), followUp: [], temperature };
}
