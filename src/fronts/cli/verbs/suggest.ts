import { readPiped } from '../../../context/piped.ts';
import { EXIT, usageError } from '../../../core/errors.ts';
import { planOf } from '../../../core/plan.ts';
import { count } from '../../../core/words.ts';
import { assess } from '../../../workflow/proposal.ts';
import { answer } from '../../../workflow/propose.ts';
import { asksForUndo } from '../../../workflow/undo/undo-words.ts';
import { deliver, onlyTells } from '../deliver.ts';
import { openSession } from '../session.ts';
import { typoHint } from '../typo-hints.ts';
import type { Flags, HandlerWithVerbs, Verb } from '../verb-table.ts';

const LONGEST_REQUEST = 4000;

async function plan(words: string[], flags: Flags, verbs: readonly Verb[], searchOnly: boolean): Promise<number> {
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
  const tells = onlyTells(flags);
  const wantsUndo = !searchOnly && asksForUndo(text);
  if (wantsUndo && !tells) return (await import('./undo.ts')).undo([], flags);
  const session = await openSession(flags);
  if (wantsUndo) return deliver({ proposal: assess(text, planOf('drift undo'), session) }, flags, session, false);
  const hint = await typoHint(words, session.world, verbs);
  if (hint) session.front.notice(`This goes to the model as a request. ${hint}`);
  // Only while waiting: a handler could not interrupt the synchronous work that follows.
  const quit = (): never => process.exit(EXIT.cancelled);
  process.on('SIGINT', quit);
  const request = { text, piped: await readPiped(session.front), searchOnly };
  const task = await answer(request, session, session.front.interactive && !tells);
  process.off('SIGINT', quit);
  return deliver(task, flags, session, searchOnly);
}

export const suggest: HandlerWithVerbs = (words, flags, verbs) => plan(words, flags, verbs, false);
export const find: HandlerWithVerbs = (words, flags, verbs) => plan(words, flags, verbs, true);
