// Ollama's API, apart from chat.
import { type ModelResponse, Ollama, type ShowResponse } from 'ollama/browser';
import { DriftError, errorMessage } from '../../../core/errors.ts';
import type { Progress } from '../../../core/reporter.ts';
import type { SetupDialog } from '../../model.ts';
import { CODER_MODEL } from '../../selection/catalog.ts';
import type { Endpoint } from '../../transport/endpoint.ts';
import { complaintIn, ifServerFails, ModelError, notUnderstood, type Server } from '../../transport/failures.ts';
import { bodyText, parsedJson } from '../../transport/http.ts';
import { callServer, LOOKUP_SILENCE_MS, WORK_SILENCE_MS, wholeLines } from '../../transport/server.ts';

/** With fields that the server sends and the client's types lack. Older servers list no capabilities. */
export type Listed = ModelResponse & { remote_host?: string; context_length?: number; capabilities?: string[] };

export function ollamaServer(endpoint: Endpoint, model: string = CODER_MODEL.name): Server {
  const url = endpoint.url.replace(/\/(v1|api)$/, '');
  return {
    ...endpoint,
    url,
    label: `Ollama at ${url}`,
    // Its 500 means that a model does not load, which no second try changes.
    isTransient: (status) => status === 429 || status === 503 || (status >= 500 && !endpoint.local),
    hintForUnreachable: 'Start it with `ollama serve`, or set DRIFT_PROVIDER=embedded to do without it.',
    hintForMissing: `Get it with \`ollama pull ${model}\`, or choose another with DRIFT_MODEL.`,
  };
}

/** The client's own abort does nothing before the first byte, and it prints error pages to stdout: so, our transport. */
export function clientOf(server: Server, silenceMs: number, signal?: AbortSignal): Ollama {
  const transport = async (url: string, init: { body?: string; method?: string }): Promise<unknown> => {
    const response = await callServer(server, url, { body: init.body, method: init.method, signal, silenceMs });
    const getReader = (): unknown => {
      const pieces = wholeLines(server, response);
      const read = async (): Promise<unknown> => {
        const { done, value = '' } = await pieces.next();
        // The client would print each line that is not JSON.
        const lines = value.split('\n').filter((line: string) => parsedJson(line));
        return { done, value: Buffer.from(lines.map((line: string) => `${line}\n`).join('')) };
      };
      return { read, releaseLock: () => {} };
    };
    return { ok: true, json: async () => JSON.parse(await bodyText(response)), body: { getReader } };
  };
  return new Ollama({ host: server.url, fetch: transport as unknown as typeof fetch });
}

export async function listModels(server: Server, silenceMs: number = LOOKUP_SILENCE_MS): Promise<Listed[]> {
  const listing = await clientOf(server, silenceMs)
    .list()
    .catch((error: unknown) => {
      if (error instanceof DriftError) throw error;
    });
  if (!Array.isArray(listing?.models)) throw notUnderstood(server);
  return listing.models;
}

function canonical(name: string): string {
  return name.toLowerCase().replace(/^(registry\.ollama\.ai\/)?library\/|:(latest|local)$/g, '');
}

export function findModel(models: Listed[], name: string): Listed | undefined {
  return models.find((model) => canonical(model.name ?? model.model) === canonical(name));
}

export async function pullModel(server: Server, name: string, dialog: SetupDialog): Promise<void> {
  let layer: { digest: string; bar: Progress } | undefined;
  try {
    for await (const part of await clientOf(server, WORK_SILENCE_MS).pull({ model: name, stream: true })) {
      if (!(part.total > 1_000_000)) continue;
      if (layer?.digest !== part.digest) {
        layer?.bar.end();
        layer = { digest: part.digest, bar: dialog.progress(name, part.total) };
      }
      layer.bar.update(part.completed ?? 0);
    }
  } catch (error) {
    if (error instanceof DriftError) throw error;
    throw new ModelError(
      'missing',
      `Ollama could not pull ${name} (${complaintIn(errorMessage(error), server)}).`,
      `Try \`ollama pull ${name}\`, or set DRIFT_PROVIDER=embedded.`,
    );
  } finally {
    layer?.bar.end();
  }
}

export async function removeModel(server: Server, name: string): Promise<void> {
  await clientOf(server, LOOKUP_SILENCE_MS).delete({ model: name });
}

export function loadedModels(server: Server): Promise<Listed[]> {
  return clientOf(server, LOOKUP_SILENCE_MS)
    .ps()
    .then((listing) => (Array.isArray(listing?.models) ? listing.models : []))
    .catch(ifServerFails([]));
}

/** Undefined behind a gateway that passes only chat. */
export function showModel(server: Server, model: string): Promise<ShowResponse | undefined> {
  return clientOf(server, LOOKUP_SILENCE_MS).show({ model }).catch(ifServerFails(undefined));
}
