import { readFileSync, writeSync } from 'node:fs';
import type { Objection } from '../../../coding-agents/agent.ts';
import { AGENT_NAMES, AGENTS, isAgentName } from '../../../coding-agents/registry.ts';
import { attempt, errorSentence } from '../../../core/errors.ts';
import { decodeText } from '../../../core/files.ts';
import { currentWorld } from '../../../effects/world.ts';
import { noteHeartbeat } from '../../../setup/heartbeat.ts';

import { guardSession } from '../../../workflow/unattended.ts';
import { type HookEvent, readEvent } from '../../hooks/event.ts';
import { handle } from '../../hooks/phases.ts';
import type { VerbHandler } from '../verb-table.ts';

function answerTo({ agent }: HookEvent, objection: Objection | undefined, notices: readonly string[]): object {
  return AGENTS[agent].answer(objection, notices.length > 0 ? `Drift: ${notices.join(' ')}` : undefined);
}

/** The client may have stopped listening. */
const write = (descriptor: number, text: string): unknown =>
  attempt(['EPIPE', 'EBADF'], () => writeSync(descriptor, text));

async function answer(client: string): Promise<object> {
  if (!isAgentName(client)) throw new Error(`\`drift hook\` takes one of ${AGENT_NAMES.join(', ')}.`);
  const event = readEvent(client, decodeText(readFileSync(0)));
  if (!event) return {};
  // An agent that serves as Drift's model has no tools, and its prompts are not the user's turns.
  if (process.env.DRIFT_AS_MODEL) return answerTo(event, undefined, []);
  const notices: string[] = [];
  try {
    const session = guardSession(currentWorld(), (text) => notices.push(text));
    const objection = await handle(event, session);
    if (event.moment === 'before') noteHeartbeat(event.agent);
    return answerTo(event, objection, notices);
  } catch (error) {
    const outcome = event.moment === 'before' ? 'This was not saved for undo.' : 'This could not be recorded yet.';
    return answerTo(event, undefined, [`${outcome} ${errorSentence(error)}`]);
  }
}

/** Whatever goes wrong, it answers in JSON and exits with 0: any other code can stop the agent. */
export const hook: VerbHandler = async ([client = '']) => {
  const reply = await answer(client).catch((error: unknown) => {
    write(2, `drift: The event was ignored. ${errorSentence(error)}\n`);
    return {};
  });
  write(1, `${JSON.stringify(reply)}\n`);
  return 0;
};
