// The one reader of a model's reply, whether that is JSON or a plain command.
import { attempt, MALFORMED } from '../core/errors.ts';
import { type Plan, PlanSchema } from '../core/plan.ts';
import { isKnownProgram } from '../programs/facts.ts';
import { findProgram } from '../runner/probe.ts';
import type { ReplyFormat } from './prompt.ts';

/** A reply that holds no plan. The message completes "The reply …". */
export class Unreadable extends Error {}

const FENCE = /^[ \t]*```[\w-]*[ \t]*\r?\n([\s\S]*?)\r?\n?[ \t]*```[ \t]*\r?$/m;
export const LIST_ITEM = /^(\d+[.):]|[-*\u2022]|step \d+[.:]?)\s/i;
const SHELL_START =
  /^(?:[({[!./~$"'\\>]|\w+(?:\+?=|\s*\(\))|(?:for|while|until|if|case|function|select)\b.*(?:\b(?:do|then|in)\b|;))/s;

/** Drops a fence or backticks around the whole of a command, and a prompt sign before it. */
function unwrapped(command: string): string {
  const inner =
    /^```(?:[\w-]*[ \t]*\r?\n)?([\s\S]*?)\s*```$/.exec(command.trim()) ?? /^`([^`]+)`$/.exec(command.trim());
  return (inner?.[1] ?? command).replace(/^\s*(\$ )?/, '').replace(/(?<![\\\s])\s+$/, '');
}

/** `strict` also doubts a program that Drift neither knows nor finds. */
export function isProse(line: string, strict: boolean): boolean {
  if (LIST_ITEM.test(line)) return true;
  if (SHELL_START.test(line)) return false;
  const [program = ''] = line.split(/[\s;|&]/, 1);
  const sentence = /^[a-z',]+( [\w',-]+){3,}[.?!:]$/i.test(line) && program !== 'echo';
  if (isKnownProgram(program) || findProgram(program) || /^\w+ --?[a-z]/.test(line)) return sentence;
  return (
    strict ||
    sentence ||
    !/^[a-z\d][\w./+-]*$/.test(program) ||
    /\b(is|are|the|you|cannot|sorry)\b/.test(line.replace(/["'].*/s, ''))
  );
}

function jsonIn(text: string, format: ReplyFormat): unknown {
  // A plain command may hold JSON of its own, so there only an object that starts a line counts.
  const start = text.search(format === 'json' ? /\{\s*"/ : /^\s*\{\s*"(commands?|summary|clarification_needed)"/m);
  if (start < 0) return undefined;
  let depth = 0;
  for (const token of text.slice(start).matchAll(/"(?:\\[\s\S]|[^"\\])*"|[{}]/g)) {
    depth += token[0] === '{' ? 1 : token[0] === '}' ? -1 : 0;
    if (depth > 0) continue;
    // Models write the shell's `\;` into JSON as it is.
    const source = text
      .slice(start, start + token.index + 1)
      .replace(/\\(["\\/bfnrt]|u[\da-fA-F]{4})|\\/g, (found, valid) => (valid ? found : '\\\\'));
    const parsed = attempt<unknown>(MALFORMED, () => JSON.parse(source));
    if (parsed !== undefined) return parsed;
    break;
  }
  throw new Unreadable('is not valid JSON');
}

const NO_SHELL_JOB =
  'That does not look like a job for the shell, though `drift ask` may answer it. What should be done on this computer?';

function plainReply(text: string, format: ReplyFormat): object {
  // The taught model writes all that is no command as a comment.
  const [, comment] = /^# (.+)$/.exec(text) ?? [];
  if (comment) return { clarification_needed: [{ question: /[?\uff1f]$/.test(comment) ? comment : NO_SHELL_JOB }] };
  const fenced = FENCE.exec(text)?.[1];
  if (fenced !== undefined) return { command: fenced };
  const lines = unwrapped(text).split(/\r?\n/);
  if (lines[0] && isProse(lines[0], format === 'json')) {
    if (format === 'text' && lines.length === 1 && text.endsWith('?'))
      return { clarification_needed: [{ question: text }] };
    throw new Unreadable('is prose, not a command');
  }
  const explanation = text.includes('<<')
    ? -1
    : lines.findIndex((line, index) => lines[index - 1] === '' && /^[A-Z]/.test(line) && isProse(line, false));
  return { command: (explanation < 0 ? lines : lines.slice(0, explanation)).join('\n') };
}

/** Fills in what the model is not asked for. The risk is a stand-in until the plan is checked. */
function asPlan(reply: Record<string, unknown>): Plan {
  const given = reply.commands ?? (reply.command ? [reply] : []);
  const steps = Array.isArray(given)
    ? given.map((step) =>
        typeof step === 'string' ? { command: step, description: '' } : { description: '', ...step },
      )
    : given;
  const parsed = PlanSchema.safeParse({ explanation: '', summary: '', ...reply, risk: 'medium', commands: steps });
  if (!parsed.success) throw new Unreadable(`has a wrong or missing "${parsed.error.issues[0]?.path.join('.')}"`);
  const commands = parsed.data.commands
    .map((step) => ({ ...step, command: unwrapped(step.command) }))
    .filter((step) => step.command !== '');
  const questions = parsed.data.clarification_needed?.filter(({ question }) => question.trim() !== '');
  if (commands.length === 0 && !questions?.length) throw new Unreadable('holds no command');
  const summary =
    parsed.data.summary ||
    commands
      .map((step) => step.description)
      .filter(Boolean)
      .join('; ');
  return { ...parsed.data, summary, commands, clarification_needed: questions?.length ? questions : undefined };
}

export function readPlan(reply: string, format: ReplyFormat): Plan {
  const text = reply.trim();
  if (!text) throw new Unreadable('is empty, or never gets past its thinking');
  return asPlan((jsonIn(text, format) ?? plainReply(text, format)) as Record<string, unknown>);
}

/** The first command as far as it has streamed, for display only. */
export function commandSoFar(partial: string): string {
  const text = partial.trim();
  const [, escaped] = /"commands?"\s*:\s*\[?\s*"((?:\\.|[^"\\])*)/.exec(text) ?? [];
  if (escaped !== undefined) return attempt<string>(MALFORMED, () => JSON.parse(`"${escaped}"`)) ?? escaped;
  return /^(```\w*\s*)?\{/.test(text) ? '' : text.replace(/^`+(\w*\n)?|\s*`+$/g, '');
}
