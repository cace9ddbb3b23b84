import { type Chat, chatById, savedChats } from '../../agent/chats.ts';
import { errorSentence, usageError } from '../../core/errors.ts';
import { advise } from '../../model/advice.ts';
import { connect } from '../../model/connect.ts';
import type { Session } from '../../workflow/front.ts';
import { Conversation } from '../chat/conversation.ts';
import { openSession } from './session.ts';
import type { Action } from './verbs.ts';

function lastHere({ world, front }: Session): Chat | undefined {
  const last = savedChats((error) => front.notice(errorSentence(error))).find(({ cwd }) => cwd === world.cwd);
  if (!last) front.notice('This folder has no saved conversation, so this is a new one.');
  return last;
}

export const chat: Action = async (words, flags) => {
  if (flags.continue && flags.resume) throw usageError('--continue and --resume cannot be used together.');
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb')
    throw usageError('`drift chat` needs a terminal.', 'In a script or a pipe, use `drift ask`.');
  const session = await openSession(flags);
  const id = flags.resume && /^[\da-f][\da-f-]{3,35}$/.test(words[0] ?? '') ? words.shift() : undefined;
  const from = id ? chatById(id) : flags.resume ? 'pick' : flags.continue ? lastHere(session) : undefined;
  const model = await connect(session.settings, session.front);
  advise(model, 'chat', session.settings, session.front);
  await new Conversation(session, model).run(from, words.join(' ').trim());
  return 0;
};
