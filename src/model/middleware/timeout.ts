// How long a model may be silent, and how much it may say.
import type { Reporter } from '../../core/reporter.ts';
import { count } from '../../core/words.ts';
import type { ChatRequest, Model, Reply } from '../model.ts';
import { ModelError } from '../transport/failures.ts';

const NOTICE_AFTER_MS = 8000;
/** A conversation can take a local model minutes to read. */
const LONGER_IN_CONVERSATION = 5;
const LONGEST_REPLY = 500_000;

/** The same model, with both limits. Only new text counts as a sign of life: a server may send blank lines for ever. */
export function withLimits(model: Model, waitSeconds: number, reporter: Reporter): Model {
  const chat = async (request: ChatRequest): Promise<Reply> => {
    const seconds = waitSeconds * (request.window ? LONGER_IN_CONVERSATION : 1);
    const stopper = new AbortController();
    const limit = setTimeout(() => {
      const message = `${model.name} has said nothing for ${count(seconds, 'second')}, so Drift gave up.`;
      stopper.abort(new ModelError('silent', message, 'Try again, or raise the setting wait_seconds.'));
    }, seconds * 1000);
    const notice = setTimeout(
      () => reporter.notice(`Waiting for ${model.name}. Drift gives up after ${count(seconds, 'second')} of silence.`),
      Math.min(NOTICE_AFTER_MS, seconds * 500),
    );
    if (request.isWatched) clearTimeout(notice);
    const watched = (listener: ((text: string) => void) | undefined): ((text: string) => void) => {
      let length = 0;
      return (text) => {
        if (text.length === length || stopper.signal.aborted) return;
        if (text.slice(length).trim()) {
          limit.refresh();
          clearTimeout(notice);
        }
        length = text.length;
        if (length <= LONGEST_REPLY) return listener?.(text);
        const message = `${model.name} went on past ${count(LONGEST_REPLY, 'character')}, so Drift stopped it.`;
        stopper.abort(new ModelError('endless', message, 'Try again, or try another model.'));
      };
    };
    try {
      const reply = await model.chat({
        ...request,
        signal: AbortSignal.any([stopper.signal, ...(request.signal ? [request.signal] : [])]),
        onText: watched(request.onText),
        onThinking: watched(request.onThinking),
        onArguments: watched(undefined),
      });
      stopper.signal.throwIfAborted();
      return reply;
    } catch (error) {
      throw stopper.signal.aborted ? stopper.signal.reason : error;
    } finally {
      for (const timer of [limit, notice]) clearTimeout(timer);
    }
  };
  return { ...model, chat };
}
