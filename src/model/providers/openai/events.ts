import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { Cancelled, DriftError } from '../../../core/errors.ts';
import { notUnderstood, type Server } from '../../transport/failures.ts';
import { bodyText } from '../../transport/http.ts';
import { wholeLines } from '../../transport/server.ts';

/** Hands over the data of each server-sent event, or the whole body where the server does not stream. */
export async function readEvents(
  server: Server,
  response: IncomingMessage,
  signal: AbortSignal | undefined,
  onData: (data: string) => void,
): Promise<void> {
  const type = response.headers['content-type'] ?? '';
  if (type.includes('html')) throw notUnderstood(server);
  try {
    if (type.includes('application/json')) return onData(await bodyText(response));
    const events = createParser({ onEvent: ({ data }) => onData(data) });
    for await (const lines of wholeLines(server, response)) events.feed(lines);
  } catch (error) {
    if (signal?.aborted) throw new Cancelled();
    // Anything else is a broken connection, which leaves the reply unfinished.
    if (error instanceof DriftError) throw error;
  }
}
