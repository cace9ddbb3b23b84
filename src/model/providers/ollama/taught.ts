// Builds the taught model in Ollama, which takes no adapters: the adapter is merged into a copy of the base weights.

import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { driftPath } from '../../../config/home.ts';
import { DriftError, errorMessage } from '../../../core/errors.ts';
import { canAccess } from '../../../core/files.ts';
import { byteSize } from '../../../core/words.ts';
import { fetchModel, withInstallLock } from '../../embedded/install.ts';
import { adapterPath, modelPath } from '../../embedded/layout.ts';
import { mergeAdapter } from '../../embedded/merge.ts';
import { requireDisk } from '../../embedded/preflight.ts';
import type { SetupDialog } from '../../model.ts';
import { downloadBytes, TAUGHT_MODEL } from '../../selection/catalog.ts';
import { refusal, type Server, unreachable } from '../../transport/failures.ts';
import { bodyText, send, statusOf } from '../../transport/http.ts';
import { noteQuirks, quirksOf } from '../../transport/quirks.ts';
import { callServer, WORK_SILENCE_MS } from '../../transport/server.ts';
import { findModel, type Listed, listModels, removeModel, showModel } from './client.ts';
import { isPartOfTaught, TAUGHT_BASE, taughtTag, taughtTagAmong } from './tags.ts';

/** The merged weights have eight bits where the adapter changes them. */
const MERGED_BYTES = 1_600_000_000;
/** A build takes too long to be tried at every request. */
const BUILD_FAILED = 'the build failed';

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

async function create(server: Server, model: string, file: string): Promise<void> {
  const files = { 'model.gguf': await uploaded(server, file) };
  const body = JSON.stringify({
    model,
    files,
    template: TEMPLATE,
    parameters: { stop: ['<|im_end|>'] },
    stream: false,
  });
  await bodyText(await callServer(server, `${server.url}/api/create`, { body, silenceMs: WORK_SILENCE_MS }));
}

/** Ollama's own file of the base weights, if this user can read it. */
async function ollamasBaseFile(server: Server): Promise<string | undefined> {
  const modelfile = server.local ? (await showModel(server, TAUGHT_BASE))?.modelfile : undefined;
  const [, file] = /^FROM (\/.*\/sha256-[\da-f]{64})$/m.exec(modelfile ?? '') ?? [];
  return file && canAccess(file, constants.R_OK) ? file : undefined;
}

const baseFileAtHand = async (server: Server): Promise<string | undefined> =>
  existsSync(modelPath(TAUGHT_MODEL)) ? modelPath(TAUGHT_MODEL) : ollamasBaseFile(server);

async function downloadBase(dialog: SetupDialog): Promise<string> {
  const { title, bytesOnDisk } = TAUGHT_MODEL;
  requireDisk(driftPath(), bytesOnDisk + MERGED_BYTES);
  await dialog.agreeToDownload(`Download the model ${title} (${byteSize(downloadBytes(TAUGHT_MODEL))}) for Ollama?`);
  await fetchModel(TAUGHT_MODEL, dialog);
  return modelPath(TAUGHT_MODEL);
}

/** Both parts or neither. The model counts as there only with both, so even a kill half-way changes no choice. */
async function createBoth(server: Server, base: string, models: Listed[], dialog: SetupDialog): Promise<void> {
  const merged = driftPath('models', 'merged.part');
  const lacks = (tag: string): boolean => !findModel(models, tag);
  try {
    if (lacks(taughtTag())) {
      await mergeAdapter({ base, adapter: adapterPath(), merged }, (bytes) => dialog.progress('Merging', bytes));
      await create(server, taughtTag(), merged);
    }
    if (lacks(TAUGHT_BASE)) await create(server, TAUGHT_BASE, base);
  } catch (error) {
    await Promise.allSettled([taughtTag(), TAUGHT_BASE].filter(lacks).map((tag) => removeModel(server, tag)));
    throw error;
  } finally {
    rmSync(merged, { force: true });
  }
}

/** `known` are Ollama's models. What other releases built goes once this one's is there. */
export async function buildTaught(server: Server, known: Listed[], dialog: SetupDialog): Promise<void> {
  if (taughtTagAmong(known) === taughtTag()) return;
  await withInstallLock(dialog, async () => {
    // Another Drift may have built it meanwhile.
    const models = await listModels(server);
    if (taughtTagAmong(models) === taughtTag()) return;
    const atHand = await baseFileAtHand(server);
    const base = atHand ?? (await downloadBase(dialog));
    dialog.notice(`Building ${TAUGHT_MODEL.name} in Ollama…`);
    await createBoth(server, base, models, dialog);
    // The next adapter needs the base weights again, so the download stays unless Ollama's copy can be read.
    if (!atHand && (await ollamasBaseFile(server))) rmSync(base);
    for (const { name } of models)
      if (isPartOfTaught(name) && name !== TAUGHT_BASE && name !== taughtTag()) await removeModel(server, name);
  });
}

/** Builds this release's model. Where an earlier one's is there, that serves if the build needs a download, or fails. */
export async function usableTaughtTag(server: Server, models: Listed[], dialog: SetupDialog): Promise<string> {
  const earlier = taughtTagAmong(models);
  const key = `${taughtTag()} at ${server.url}`;
  if (earlier && (quirksOf(key).includes(BUILD_FAILED) || !(await baseFileAtHand(server)))) return earlier;
  try {
    await buildTaught(server, models, dialog);
    return taughtTag();
  } catch (error) {
    if (!earlier || !(error instanceof DriftError)) throw error;
    noteQuirks(key, [BUILD_FAILED]);
    const retry = `\`drift models pull ${TAUGHT_MODEL.name}\` tries again.`;
    dialog.notice(`${errorMessage(error)} Drift goes on with the earlier version of its model. ${retry}`);
    return earlier;
  }
}
