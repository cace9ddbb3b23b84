import { type Chat, chatById, newChat, savedChats } from '../../../agent/chats.ts';
import { stdinIsPiped } from '../../../context/piped.ts';
import { errorSentence, usageError } from '../../../core/errors.ts';
import { connect } from '../../../model/selection/connect.ts';
import { ModelError } from '../../../model/transport/failures.ts';
import type { Session } from '../../../workflow/front.ts';
import { Conversation } from '../../chat/conversation.ts';
import { printTurn } from '../../chat/printing.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

function lastHere({ world, front }: Session): Chat | undefined {
  const last = savedChats((error) => front.notice(errorSentence(error))).find(({ cwd }) => cwd === world.cwd);
  if (!last) front.notice('This folder has no saved conversation, so this is a new one.');
  return last;
}

export const chat: VerbHandler = async (words, flags) => {
  if (flags.continue && flags.resume) throw usageError('--continue and --resume cannot be used together.');
  const prints = flags.print === true || flags.json === true;
  if (!prints && (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb'))
    throw usageError(
      '`drift chat` needs a terminal.',
      'In a script or a pipe, use `drift chat --print` or `drift ask`.',
    );
  if (flags.force && !(prints && flags.yes)) throw usageError('In a chat, --force goes only with --print and --yes.');
  if (prints && words.length === 0 && !stdinIsPiped())
    throw usageError('No message was given.', 'Write it after `drift chat --print`, or pipe it in.');
  const session = await openSession(flags);
  const id = flags.resume && /^[\da-f][\da-f-]{3,35}$/.test(words[0] ?? '') ? words.shift() : undefined;
  if (flags.resume && !id && (prints || flags.agent))
    throw usageError('Here, --resume needs the id of a conversation after it.');
  const chat = (id ? chatById(id) : flags.continue && lastHere(session)) || newChat(session.world.cwd);
  if (typeof flags.agent === 'string') chat.agent = flags.agent;
  const opening = {
    from: flags.resume && !id ? ('pick' as const) : chat,
    first: words.join(' ').trim(),
    isModelChosen: flags.model !== undefined,
    isTrusted: flags.trust === true,
  };
  if (prints) return printTurn(chat, session, opening, flags.json === true);
  const model = await connect(session.settings, session.front).catch((error: unknown) =>
    error instanceof ModelError ? error : Promise.reject(error),
  );
  await new Conversation(session, opening).run(model);
  return 0;
};
