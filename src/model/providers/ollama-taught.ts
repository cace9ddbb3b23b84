// Builds the taught model in Ollama: the base weights once, and on top of them the adapter of this Drift.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { byteSize } from '../../core/words.ts';
import { adapterPath, modelPath } from '../embedded/layout.ts';
import type { SetupDialog } from '../model.ts';
import { downloadBytes, TAUGHT_MODEL } from '../selection/catalog.ts';
import { refusal, type Server, unreachable } from '../transport/failures.ts';
import { bodyText, send, statusOf } from '../transport/http.ts';
import { callServer, WORK_SILENCE_MS } from '../transport/server.ts';
import { isPartOfTaught, type Listed, removeModel, TAUGHT_BASE, taughtTag } from './ollama.ts';

/** ChatML. A last message of the model's own is left open, so that it goes on from there. */
const TEMPLATE = `{{- range $at, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $at)) 1 }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if not (and $last (eq .Role "assistant")) }}<|im_end|>
{{ if $last }}<|im_start|>assistant
{{ end }}{{ end }}{{ end }}`;

async function uploaded(server: Server, file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  const digest = `sha256:${hash.digest('hex')}`;
  const url = `${server.url}/api/blobs/${digest}`;
  const call = { headers: server.headers, silenceMs: WORK_SILENCE_MS };
  const answer = async (more: object): ReturnType<typeof send> =>
    send(url, { ...call, ...more }).catch((error: unknown) => Promise.reject(unreachable(server, error)));
  // Ollama hangs up on an upload of what it has.
  if (statusOf((await answer({ method: 'HEAD' })).resume()) === 200) return digest;
  const response = await answer({ method: 'POST', body: createReadStream(file) });
  const said = await bodyText(response);
  if (statusOf(response) >= 300) throw refusal(server, statusOf(response), said);
  return digest;
}

async function create(server: Server, model: object): Promise<void> {
  const body = JSON.stringify({ ...model, template: TEMPLATE, parameters: { stop: ['<|im_end|>'] }, stream: false });
  await bodyText(await callServer(server, `${server.url}/api/create`, { body, silenceMs: WORK_SILENCE_MS }));
}

async function createBase(server: Server, dialog: SetupDialog): Promise<void> {
  const file = modelPath(TAUGHT_MODEL);
  const isBorrowed = !existsSync(file);
  if (isBorrowed) {
    await dialog.agreeToDownload(
      `Download the model ${TAUGHT_MODEL.title} (${byteSize(downloadBytes(TAUGHT_MODEL))}) for Ollama?`,
    );
    await (await import('../embedded/install.ts')).installWeights(TAUGHT_MODEL, dialog);
  }
  await create(server, { model: TAUGHT_BASE, files: { [TAUGHT_MODEL.file]: await uploaded(server, file) } });
  // Ollama has its own copy now.
  if (isBorrowed) rmSync(file);
}

/** `models` are those that Ollama has. The adapters of other releases go. */
export async function buildTaught(server: Server, models: Listed[], dialog: SetupDialog): Promise<void> {
  if (!models.some(({ name }) => name === TAUGHT_BASE)) await createBase(server, dialog);
  dialog.notice(`Building ${TAUGHT_MODEL.name} in Ollama…`);
  const adapters = { 'adapter.gguf': await uploaded(server, adapterPath()) };
  await create(server, { model: taughtTag(), from: TAUGHT_BASE, adapters });
  for (const { name } of models)
    if (isPartOfTaught(name) && name !== TAUGHT_BASE && name !== taughtTag()) await removeModel(server, name);
}
