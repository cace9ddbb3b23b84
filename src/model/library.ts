// The models that each engine has, for `drift models`.
import { existsSync, rmSync } from 'node:fs';
import type { Settings } from '../config/schema.ts';
import { DriftError } from '../core/errors.ts';
import { CATALOG } from './catalog.ts';
import { rememberChoice, rememberedChoice } from './choice.ts';
import { endpointOf } from './connect.ts';
import { modelPath } from './embedded/layout.ts';
import type { Provider, SetupDialog } from './model.ts';
import { listModels, ollamaServer, pullModel, removeModel } from './ollama.ts';

export interface Shelved {
  provider: Provider;
  name: string;
  bytes: number;
  installed: boolean;
  inUse: boolean;
}

export async function shelf(settings: Settings): Promise<Shelved[]> {
  const choice = rememberedChoice();
  const provider = settings.provider === 'auto' ? choice.provider : settings.provider;
  const pulled = await listModels(ollamaServer(endpointOf(settings))).catch(() => []);
  const models = [
    ...pulled.map(({ name, size }) => ({ provider: 'ollama' as const, name, bytes: size ?? 0, installed: true })),
    ...CATALOG.map((model) => ({
      provider: 'embedded' as const,
      name: model.name,
      bytes: model.bytesOnDisk,
      installed: existsSync(modelPath(model)),
    })),
  ];
  const wanted = (engine: Provider): string => (settings.model || choice.models[engine] || '').replace(/:latest$/, '');
  return models.map((model) => ({
    ...model,
    inUse: model.provider === provider && model.name.replace(/:latest$/, '') === wanted(model.provider),
  }));
}

/** Of two engines that have a model of this name, the one in use wins. */
export async function installedModel(name: string, settings: Settings): Promise<Shelved> {
  const preferred = settings.provider === 'auto' ? rememberedChoice().provider : settings.provider;
  const matches = (await shelf(settings)).filter(
    (model) => model.installed && [name, `${name}:latest`].includes(model.name),
  );
  const model = matches.find(({ provider }) => provider === preferred) ?? matches[0];
  if (!model)
    throw new DriftError(`No engine here has the model ${name}.`, `Get it with \`drift models pull ${name}\`.`);
  return model;
}

export async function pull(name: string, settings: Settings, dialog: SetupDialog): Promise<void> {
  const server = ollamaServer(endpointOf(settings), name);
  const known = CATALOG.find((model) => model.name === name);
  const provider = settings.provider === 'auto' ? rememberedChoice().provider : settings.provider;
  const viaOllama = !known || provider === 'ollama' || (!provider && (await listModels(server).catch(() => undefined)));
  if (viaOllama) await pullModel(server, name, dialog);
  else await (await import('./embedded/install.ts')).install(known, false, dialog);
}

export async function remove({ provider, name }: Shelved, settings: Settings): Promise<void> {
  const known = provider === 'embedded' && CATALOG.find((model) => model.name === name);
  if (known) rmSync(modelPath(known));
  else await removeModel(ollamaServer(endpointOf(settings), name), name);
  const choice = rememberedChoice();
  if (choice.models[provider] === name)
    rememberChoice({ ...choice, models: { ...choice.models, [provider]: undefined } });
}
