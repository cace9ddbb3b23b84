// What to give the model for another attempt.
import { terms } from '../context/relevance.ts';
import { commandsOf } from '../core/plan.ts';
import { clipped } from '../core/words.ts';
import { analyse } from '../effects/analyse.ts';
import { manualFor } from '../manual/manual.ts';
import type { Message } from '../model/model.ts';
import type { Candidate } from './examine.ts';
import type { Approach, Attempt, PlanningTask } from './planner.ts';
import type { ReplyFormat } from './prompt.ts';
import { Cookbook, type Recipe } from './recipes.ts';

interface Situation extends PlanningTask {
  /** The user has said more since the request, so repeating that alone would undo it. */
  revised: boolean;
  format: ReplyFormat;
  remote: boolean;
  skip: string;
}

const RECIPES_AT_ONCE = 4;
const NEARLY_THE_SAME = 0.55;
const ANOTHER_SAMPLE = 0.7;

let cookbook: Cookbook | undefined;

/** The nearest comes last, where it weighs most. */
function recipesFor({ request, context }: PlanningTask, from: number): Recipe[] {
  cookbook ??= new Cookbook(context.tools);
  return cookbook
    .nearest(request, from + RECIPES_AT_ONCE, context.files[0]?.replace(/.*\/(?=.)/, '').replaceAll(' ', '_'))
    .slice(from)
    .reverse();
}

/** Whether a recipe for nearly the same request goes about it with other programs. Then a second opinion is worth its time. */
export function recipeDisagrees({ plan }: Candidate, task: PlanningTask): boolean {
  const nearest = recipesFor(task, 0).at(-1);
  const programs = (steps: string[]): string =>
    [...new Set(analyse(steps, task.world).programs.map(({ program }) => program))].sort().join();
  return (
    nearest !== undefined &&
    (cookbook?.closeness(task.request, nearest.request) ?? 0) >= NEARLY_THE_SAME &&
    programs([nearest.command]) !== programs(commandsOf(plan))
  );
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
  const recipes = (from: number): Recipe[] => (situation.skip.includes('recipes') ? [] : recipesFor(situation, from));
  const followUp = faultNamed(last, situation);
  // A small model tends to repeat an answer that it is shown, so it first gets a fresh start.
  if (situation.format === 'text' && attempts.length === 1 && last.candidate)
    return { recipes: recipes(0), followUp: [] };
  if (attempts.length < 3) return { recipes: recipes(0), followUp };
  return {
    recipes: recipes((attempts.length - 2) * 2),
    followUp: situation.format === 'text' ? [] : followUp,
    temperature: attempts.length > 3 ? ANOTHER_SAMPLE : undefined,
  };
}
