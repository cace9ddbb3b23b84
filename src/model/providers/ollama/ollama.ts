import type { Settings } from '../../../config/schema.ts';
import { byteSize } from '../../../core/words.ts';
import { type Abilities, CONTEXT_TOKENS, isSmall, type Model, type SetupDialog } from '../../model.ts';
import { CODER_MODEL, catalogModel, TAUGHT_MODEL } from '../../selection/catalog.ts';
import { ifServerFails, ModelError, type Server } from '../../transport/failures.ts';
import { FIRST_LOOK_MS } from '../../transport/server.ts';
import { endpointOf, remoteHostOf, requireModelName } from '../access.ts';
import type { Discovery, Library, NamedProfile, Provider } from '../provider.ts';
import { chat } from './chat.ts';
import {
  findModel,
  type Listed,
  listModels,
  loadedModels,
  ollamaServer,
  pullModel,
  removeModel,
  showModel,
} from './client.ts';
import { billionsOf, canChat, cloudHost, localChatModels, pickModel } from './pick.ts';
import { isPartOfTaught, TAUGHT_BASE, taughtTag, taughtTagAmong } from './tags.ts';

/** Room for tool results, at a cost in memory that a laptop can bear. */
const CONVERSATION_TOKENS = 16_384;

const serverOf = (profile: NamedProfile, settings: Settings, model?: string): Server =>
  ollamaServer(endpointOf(profile, settings), model);

async function abilitiesOf(server: Server, model: string, window: number): Promise<Abilities> {
  const shown = await showModel(server, model);
  const [, trained] = Object.entries(shown?.model_info ?? {}).find(([key]) => key.endsWith('.context_length')) ?? [];
  return {
    tools: shown?.capabilities?.includes('tools'),
    thinks: shown?.capabilities?.includes('thinking') ?? false,
    window: Math.min(window, Number(trained) || window),
  };
}

/** Undefined behind a gateway, which may pass chat requests and nothing else. */
function modelsFor(profile: NamedProfile, server: Server): Promise<Listed[] | undefined> {
  return listModels(server).catch((error: ModelError) => {
    if (error.kind !== 'missing') throw error;
    if (profile.model) return undefined;
    const hint =
      'If it speaks the OpenAI protocol, as apfel does, add it with `drift models add NAME --endpoint ADDRESS`.';
    throw new ModelError('missing', `The server at ${server.url} is not Ollama.`, hint);
  });
}

async function open(profile: NamedProfile, settings: Settings, dialog: SetupDialog): Promise<Model> {
  const endpoint = endpointOf(profile, settings);
  const loaded = loadedModels(ollamaServer(endpoint));
  const models = await modelsFor(profile, ollamaServer(endpoint));
  const { pickedBefore = '' } = profile;
  const wanted = profile.model || (canChat(findModel(models ?? [], pickedBefore)?.capabilities) ? pickedBefore : '');
  const picked = wanted ? undefined : await pickModel(ollamaServer(endpoint), models ?? []);
  const name = wanted || picked?.name || CODER_MODEL.name;
  const server = ollamaServer(endpoint, name);
  const { ollamaBytes } = catalogModel(name) ?? {};
  if (models && ollamaBytes && !findModel(models, name)) {
    await dialog.agreeToDownload(`Ollama has no ${name} yet. Pull it (${byteSize(ollamaBytes)})?`);
    await pullModel(server, name, dialog);
  }
  const isTaught = name.toLowerCase() === TAUGHT_MODEL.name;
  const tags = isTaught ? { plain: TAUGHT_BASE, taught: taughtTag() } : { plain: name, taught: name };
  if (isTaught && models && taughtTagAmong(models) !== tags.taught)
    tags.taught = await (await import('./taught.ts')).usableTaughtTag(server, models, dialog);
  const listed = findModel(models ?? [], tags.plain);
  if (!canChat(listed?.capabilities))
    throw new ModelError('missing', `Ollama's model ${name} cannot chat.`, 'Choose another with `drift models`.');

  const inMemory = await loaded;
  const fixedFor = (model: string): Parameters<typeof chat>[1] => ({
    model,
    // Asking for another window than the loaded one reloads the model, for every client.
    window: Math.max(findModel(inMemory, model)?.context_length ?? 0, CONTEXT_TOKENS),
    keepAlive: Math.ceil(settings.keep_warm_minutes * 60),
  });
  const billions = billionsOf(name, isTaught ? undefined : listed);
  const window = Math.max(fixedFor(tags.plain).window, isSmall({ billions }) ? 0 : CONVERSATION_TOKENS);
  return {
    provider: 'ollama',
    name,
    remoteHost: cloudHost(name, listed) ?? remoteHostOf(profile, settings),
    billions,
    pickedBecause: picked?.because,
    isTaught,
    // That hangs on a model's template, and only this one's is known.
    continues: isTaught,
    secrets: endpoint.secrets,
    abilities: () => abilitiesOf(server, tags.plain, window),
    chat: (request) => chat(server, fixedFor(request.asTaught ? tags.taught : tags.plain), request),
  };
}

async function detect(profile: NamedProfile, settings: Settings): Promise<boolean> {
  const endpoint = endpointOf(profile, settings);
  try {
    await listModels(ollamaServer(endpoint), profile.endpoint ? undefined : FIRST_LOOK_MS);
    return true;
  } catch (error) {
    const { kind } = error as ModelError;
    // The user must hear of a named server that is not there, and of an Ollama that is there and objects.
    const isTrouble = profile.endpoint
      ? kind === 'unreachable' && !endpoint.url.endsWith('/v1')
      : kind !== 'unreachable' && kind !== 'missing';
    if (isTrouble) throw error;
    return false;
  }
}

async function discover(settings: Settings): Promise<Discovery[]> {
  const profile: NamedProfile = { name: '', provider: 'ollama' };
  if (remoteHostOf(profile, settings)) return [];
  const models = await listModels(serverOf(profile, settings), FIRST_LOOK_MS).catch(ifServerFails([]));
  return localChatModels(models).map((model) => ({
    template: 'ollama',
    model: model.name,
    billions: billionsOf(model.name, model) ?? 0,
    found: `Ollama has ${model.name}`,
  }));
}

const library: Library = {
  accelerators: ['apple', 'gpu'],
  async list(profile, settings) {
    const models = await listModels(serverOf(profile, settings));
    const parts = models.filter(({ name }) => isPartOfTaught(name));
    const bytesOf = (some: Listed[]): number => some.reduce((sum, { size = 0 }) => sum + size, 0);
    return [
      ...models
        .filter((model) => !parts.includes(model))
        .map((model) => ({ name: model.name, bytes: bytesOf([model]) })),
      ...(parts.length > 0 ? [{ name: TAUGHT_MODEL.name, bytes: bytesOf(parts) }] : []),
    ].map((model) => ({ ...model, installed: true }));
  },
  canPull: (name) => !catalogModel(name)?.isOnlyEmbedded,
  async pull(name, profile, settings, dialog) {
    const server = serverOf(profile, settings, name);
    if (catalogModel(name) !== TAUGHT_MODEL) return pullModel(server, name, dialog);
    await (await import('./taught.ts')).buildTaught(server, await listModels(server), dialog);
  },
  async remove(name, profile, settings) {
    const server = serverOf(profile, settings, name);
    if (catalogModel(name) !== TAUGHT_MODEL) return removeModel(server, name);
    for (const part of await listModels(server)) if (isPartOfTaught(part.name)) await removeModel(server, part.name);
  },
};

export const ollama: Provider = {
  title: 'on Ollama',
  templates: { ollama: {}, 'ollama-cloud': { endpoint: 'https://ollama.com', key_env: 'OLLAMA_API_KEY' } },
  destination: (profile, settings) => cloudHost(profile.model ?? '') ?? remoteHostOf(profile, settings),
  validate: requireModelName,
  detect,
  discover,
  open,
  library,
};
