// The downloads of a first run: the engine, and a model.
import { createWriteStream, existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import fs from 'fs-extra';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import { DriftError } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { withLock } from '../../core/lock.ts';
import { byteSize, listed } from '../../core/words.ts';
import { redact } from '../../secrets/redact.ts';
import type { SetupDialog } from '../model.ts';
import { type CatalogModel, DEFAULT_MODEL, downloadBytes, FALLBACK_MODEL, type HubFile } from '../selection/catalog.ts';
import { type ModelDescription, toGguf } from './convert.ts';
import { download, HubRefusal, hubBytes } from './hub.ts';
import { ENGINE_VERSION, engineFolder, modelPath } from './layout.ts';
import { binaryPackageFor, thisMachine } from './preflight.ts';

const ENGINE_BYTES = 90_000_000;
const SPARE_BYTES = 200_000_000;

async function installEngine(binaryPackage: string): Promise<void> {
  const draft = `${engineFolder()}.part`;
  await fs.emptyDir(draft);
  // Naming the one binary, with optional packages left out, saves 690 MB of CUDA and Vulkan builds.
  const dependencies = { 'node-llama-cpp': ENGINE_VERSION, [binaryPackage]: ENGINE_VERSION };
  await fs.writeJson(join(draft, 'package.json'), { private: true, dependencies });
  // The helper imports this file, so that the package is looked up from here.
  await fs.writeFile(join(draft, 'index.mjs'), "export * from 'node-llama-cpp';\n");
  const flags = [
    '--omit=optional',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--global=false',
    '--loglevel=error',
  ];
  const npm = await execa('npm', ['install', '--prefix', draft, ...flags], {
    cwd: draft,
    env: { PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}` },
    stdin: 'ignore',
    reject: false,
  });
  if (npm.failed) {
    await fs.remove(draft);
    const cause = redact(npm.stderr || npm.shortMessage || '')
      .replaceAll('npm error ', '')
      .split('\n', 2)
      .join(', ');
    throw new DriftError(
      `npm could not install the embedded engine (${cause}).`,
      'Check that `npm ping` works, then try again.',
    );
  }
  await fs.move(draft, engineFolder(), { overwrite: true });
}

export async function fetchModel(model: CatalogModel, dialog: SetupDialog): Promise<void> {
  const destination = modelPath(model);
  makePrivateFolder(dirname(destination));
  const { conversion, weights, title } = model;
  const bar = dialog.progress(title, downloadBytes(model));
  try {
    if (!conversion) return await download(weights[0], destination, bar.update);
    const read = <T>(file: HubFile): Promise<T> => json(hubBytes(file)) as Promise<T>;
    const description: ModelDescription = {
      title,
      preTokenizer: conversion.preTokenizer,
      config: await read(conversion.config),
      tokenizer: await read(conversion.tokenizer),
      chatTemplate:
        typeof conversion.template === 'string'
          ? conversion.template
          : (await read<{ chat_template: string }>(conversion.template)).chat_template,
    };
    const received = weights.map(() => 0);
    const shards = weights.map((file, index) =>
      hubBytes(file, (bytes) => {
        received[index] = bytes;
        bar.update(received.reduce((sum, part) => sum + part));
      }),
    );
    const draft = `${destination}.part`;
    try {
      await pipeline(toGguf(shards, description), createWriteStream(draft, { mode: 0o600, flush: true }));
      await fs.rename(draft, destination);
    } finally {
      await fs.remove(draft);
    }
  } finally {
    bar.end();
  }
}

async function fetchFallback(refusal: HubRefusal, dialog: SetupDialog): Promise<CatalogModel> {
  const model = FALLBACK_MODEL;
  dialog.notice(`${refusal.message} That is the default model.`);
  if (!existsSync(modelPath(model))) {
    const sizes = `${byteSize(downloadBytes(model))} to download, ${byteSize(model.bytesOnDisk)} on disk`;
    await dialog.agreeToDownload(`Use ${model.title} instead (${sizes})?`);
    await fetchModel(model, dialog);
  }
  dialog.notice(
    `${model.title} was not trained for shell commands. Where the hub serves the default, \`drift models pull ${DEFAULT_MODEL.name}\` gets it.`,
  );
  return model;
}

async function installMissing(
  model: CatalogModel | undefined,
  mayFallBack: boolean,
  dialog: SetupDialog,
): Promise<CatalogModel | undefined> {
  const needsEngine = !existsSync(engineFolder());
  const needed = model && !existsSync(modelPath(model)) ? model : undefined;
  if (!needsEngine && !needed) return model;
  const binaryPackage = binaryPackageFor(thisMachine(), (needed?.bytesOnDisk ?? 0) + SPARE_BYTES);
  const parts = [
    ...(needsEngine ? [`the embedded engine (${byteSize(ENGINE_BYTES)})`] : []),
    ...(needed ? [`the model ${needed.title} (${byteSize(downloadBytes(needed))})`] : []),
  ];
  await dialog.agreeToDownload(`Download ${listed(parts)} into ${driftPath()}?`);
  if (needsEngine) {
    dialog.notice('Installing the engine…');
    await installEngine(binaryPackage);
  }
  try {
    if (needed) await fetchModel(needed, dialog);
    return model;
  } catch (error) {
    if (error instanceof HubRefusal && mayFallBack) return fetchFallback(error, dialog);
    throw error;
  }
}

/** Only one Drift at a time downloads or builds a model. */
export function withInstallLock<Result>(dialog: SetupDialog, work: () => Promise<Result>): Promise<Result> {
  ensureDriftHome();
  const onWait = (): void =>
    dialog.notice('Another Drift is setting up a model, or asking whether to. This one waits for it…');
  return withLock({ folder: driftPath('locks', 'install'), kind: 'sole', waitMs: 3_600_000, onWait }, work);
}

/** Installs what is missing of the engine and `model`, and returns the model that ended up installed. */
export function install(
  model: CatalogModel | undefined,
  mayFallBack: boolean,
  dialog: SetupDialog,
): Promise<CatalogModel | undefined> {
  return withInstallLock(dialog, () => installMissing(model, mayFallBack, dialog));
}
