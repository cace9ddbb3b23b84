import { join } from 'node:path';
import { expandHome } from '../../config/home.ts';
import { errorMessage } from '../../core/errors.ts';
import { replaceFile } from '../../core/files.ts';
import type { Reporter } from '../../core/reporter.ts';
import { redact } from '../../secrets/redact.ts';
import type { ChatRequest, Model, Reply } from '../model.ts';

let tracesWritten = 0;

/** The same model, with usage reported and, if `traceDir` is set, each exchange written there. */
export function observed(model: Model, traceDir: string, reporter: Reporter): Model {
  const trace = ({ messages, schema, maxTokens, temperature }: ChatRequest, outcome: object): void => {
    if (!traceDir) return;
    const timestamp = new Date().toISOString();
    const request = { messages, schema, maxTokens, temperature };
    const record = { version: 1, timestamp, provider: model.provider, model: model.name, request, ...outcome };
    const name = `${timestamp.replaceAll(':', '-')}-${process.pid}-${++tracesWritten}.json`;
    try {
      replaceFile(join(expandHome(traceDir), name), `${JSON.stringify(redact(record, model.secrets), null, 2)}\n`);
    } catch (error) {
      reporter.notice(`No trace was written (${errorMessage(error)}). Check DRIFT_TRACE_DIR.`);
    }
  };

  const chat = async (request: ChatRequest): Promise<Reply> => {
    const started = Date.now();
    const reply = await model.chat(request).catch((error: unknown) => {
      trace(request, { error: errorMessage(error), ms: Date.now() - started });
      throw error;
    });
    const ms = Date.now() - started;
    const usage = reply.usage
      ? `${reply.usage.prompt} prompt tokens, ${reply.usage.reply} reply tokens`
      : 'no token count';
    reporter.detail(`${model.name} (${model.provider}): ${usage}, ${ms} ms`);
    // A secret that is split into tokens would escape the redaction.
    trace(request, { reply: { ...reply, tokens: undefined }, ms });
    return reply;
  };
  return { ...model, chat };
}
