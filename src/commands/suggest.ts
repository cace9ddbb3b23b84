import { readPiped, stdinIsPiped } from '../context/piped.ts';
import { DriftError, EXIT, usageError } from '../core/errors.ts';
import { commandsOf } from '../core/plan.ts';
import { count } from '../core/words.ts';
import { joinSteps } from '../effects/syntax.ts';
import { jsonText, visible } from '../ui/text.ts';
import { assess, converse, questionError, refusalOf } from '../workflow/propose.ts';
import { carryOut, openSession } from './session.ts';
import type { Action, Flags } from './verbs.ts';

const LONGEST_REQUEST = 4000;

async function plan(words: string[], flags: Flags, searchOnly: boolean): Promise<number> {
  const text = words.join(' ').trim();
  if (!text)
    throw usageError(
      'No request was given.',
      `Say what you want: drift ${searchOnly ? 'find ' : ''}the five biggest files here`,
    );
  if (text.length > LONGEST_REQUEST)
    throw usageError(
      `The request is longer than ${count(LONGEST_REQUEST, 'character')}.`,
      'Shorten it, and pipe in any data.',
    );
  if (flags.print && flags.json)
    throw usageError('--print and --json cannot be used together.', 'The JSON holds the command too.');

  const session = await openSession(flags);
  const onlyTells = Boolean(flags.print || flags.json);
  // Only while waiting: a handler could not interrupt the synchronous work that follows.
  const quit = (): never => process.exit(EXIT.cancelled);
  process.on('SIGINT', quit);
  const request = { text, piped: await readPiped(session.front), searchOnly };
  const conversation = await converse(request, session, session.front.interactive && !onlyTells);
  process.off('SIGINT', quit);
  if (!onlyTells) return carryOut({ query: text, searchOnly, ...conversation }, session, stdinIsPiped());

  const proposal = assess(text, conversation.plan, session);
  const { mends = [], doubts = [] } = conversation.notesOn(conversation.plan) ?? {};
  for (const note of [...mends.map((mend) => `Mended: ${mend}`), ...doubts.map((doubt) => `Doubt: ${doubt}`)])
    session.front.notice(note);
  if (flags.json) {
    process.stdout.write(jsonText({ plan: proposal.plan, verdict: proposal.verdict }));
    return 0;
  }
  if (proposal.plan.commands.length === 0) throw questionError(proposal.plan);
  const refusal = refusalOf(proposal, searchOnly);
  if (refusal)
    throw new DriftError(`${proposal.verdict.reasons[0]?.message} ${refusal.message}`, refusal.hint, refusal.exitCode);
  const line = joinSteps(commandsOf(proposal.plan));
  process.stdout.write(`${process.stdout.isTTY ? visible(line) : line}\n`);
  return 0;
}

export const suggest: Action = (words, flags) => plan(words, flags, false);
export const find: Action = (words, flags) => plan(words, flags, true);
