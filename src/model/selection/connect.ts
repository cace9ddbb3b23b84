import type { Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import type { Reporter } from '../../core/reporter.ts';
import { withoutThinking } from '../middleware/thinking.ts';
import { withLimits } from '../middleware/timeout.ts';
import { observed } from '../middleware/trace.ts';
import type { Model, Provider, SetupDialog } from '../model.ts';
import { type Listed, listModels, ollamaServer, openOllama } from '../providers/ollama.ts';
import { type Endpoint, parseEndpoint } from '../transport/endpoint.ts';
import type { ModelError } from '../transport/failures.ts';
import { catalogModel } from './catalog.ts';
import { type Choice, rememberChoice, rememberedChoice } from './choice.ts';
import { keyOf, keySourceOf, profileInUse, profileNamed } from './profiles.ts';

interface Found {
  provider: Provider;
  /** Ollama's models, if finding it meant asking for them. */
  listed?: Listed[];
}

const FIRST_LOOK_MS = 2000;

export const ENGINE_TITLES: Record<Provider, string> = {
  ollama: 'Ollama',
  openai: 'an OpenAI-compatible server',
  embedded: 'the embedded engine',
};

function refuseIfLocalOnly(host: string | undefined, { local_only: isLocalOnly }: Settings): void {
  if (host && isLocalOnly)
    throw new DriftError(
      `That model is on ${host}, and the setting local_only allows none but this machine's, so nothing was sent.`,
      'Choose another with `drift models`.',
    );
}

export function endpointOf(settings: Settings): Endpoint {
  const { OLLAMA_ENDPOINT, OLLAMA_HOST, OLLAMA_API_KEY } = process.env;
  const address = settings.endpoint || OLLAMA_ENDPOINT || OLLAMA_HOST || settings.ollama_url;
  const { url, local, host } = parseEndpoint(address);
  refuseIfLocalOnly(local ? undefined : host, settings);
  const isOllamaCloud = new URL(url).origin === 'https://ollama.com';
  const source = settings.profile && (keySourceOf(profileNamed(settings.profile, settings)) ?? 'nowhere');
  const hintForKey = source ? `The profile ${settings.profile} takes its key from ${source}.` : undefined;
  return { ...parseEndpoint(address, settings.api_key || (isOllamaCloud ? OLLAMA_API_KEY : '')), hintForKey };
}

/** The user named a server but not its kind. */
async function identifyServer(endpoint: Endpoint): Promise<Found> {
  try {
    return { provider: 'ollama', listed: await listModels(ollamaServer(endpoint)) };
  } catch (error) {
    if ((error as ModelError).kind === 'unreachable' && !endpoint.url.endsWith('/v1')) throw error;
    return { provider: 'openai' };
  }
}

async function lookForOllama(endpoint: Endpoint): Promise<Found> {
  try {
    return { provider: 'ollama', listed: await listModels(ollamaServer(endpoint), FIRST_LOOK_MS) };
  } catch (error) {
    // A server that is there and objects is for the user to hear about.
    if (!['unreachable', 'missing'].includes((error as ModelError).kind)) throw error;
    return { provider: 'embedded' };
  }
}

async function providerFromSettings(settings: Settings): Promise<Found | undefined> {
  if (settings.provider !== 'auto') return { provider: settings.provider };
  if (settings.endpoint) return identifyServer(endpointOf(settings));
  return /\.gguf$/i.test(settings.model) || catalogModel(settings.model)?.isOnlyEmbedded
    ? { provider: 'embedded' }
    : undefined;
}

/** The settings with a profile's engine, server, model and key, and nothing of the default one's. */
async function asProfile(name: string, settings: Settings): Promise<Settings> {
  const profile = profileNamed(name, settings);
  const { provider, endpoint = '', model = '' } = profile;
  const own = { ...settings, provider, endpoint, model, api_key: '' };
  if (provider !== 'embedded') endpointOf(own);
  // Whoever pulls a model of that name later and asks for it does not mean another machine.
  if (!settings.profile && (await (await import('./library.ts')).isLocalModel(name, settings)))
    throw new DriftError(
      `${name} names both a profile and a model of Ollama's, so nothing was sent.`,
      `Write ${name}:latest for the model, or rename the profile with \`drift config edit\`.`,
    );
  return { ...own, api_key: keyOf(name, profile) };
}

async function open(found: Found, model: string, settings: Settings, dialog: SetupDialog): Promise<Model> {
  if (found.provider === 'embedded')
    return (await import('../embedded/embedded.ts')).openEmbedded(model, settings, dialog);
  if (found.provider === 'ollama') {
    return openOllama({ endpoint: endpointOf(settings), model, listed: found.listed }, settings, dialog);
  }
  if (!settings.endpoint) {
    throw new DriftError(
      'The openai provider needs an address.',
      'Set DRIFT_ENDPOINT, for example to http://localhost:8080/v1.',
    );
  }
  return (await import('../providers/openai.ts')).openOpenAi(endpointOf(settings), model);
}

/** The model to use: one that is lent over ssh, else as the settings say, else as chosen before, else a running Ollama, else the embedded engine. */
export async function connect(given: Settings, dialog: SetupDialog): Promise<Model> {
  if (process.env.DRIFT_LOAN) {
    const lent = await (await import('../proxy.ts')).borrow(process.env.DRIFT_LOAN);
    refuseIfLocalOnly(lent.remoteHost, given);
    return observed(lent, given.trace_dir, dialog);
  }
  const profile = profileInUse(given);
  const settings = profile ? await asProfile(profile, given) : given;
  const before = rememberedChoice();
  const told = await providerFromSettings(settings);
  const found = told ?? (before.provider ? { provider: before.provider } : await lookForOllama(endpointOf(settings)));
  // A server that the user names may be another one each time, so nothing is remembered about it.
  const picksModel = !settings.model && (found.provider === 'embedded' || !settings.endpoint);
  const name = picksModel ? (before.models[found.provider] ?? '') : settings.model;
  const model = await open(found, name, { ...settings, profile }, dialog);
  refuseIfLocalOnly(model.remoteHost, settings);

  const after: Choice = {
    provider: told ? before.provider : model.provider,
    models: picksModel ? { ...before.models, [model.provider]: model.name } : before.models,
  };
  if (JSON.stringify(after) !== JSON.stringify(before)) {
    rememberChoice(after);
    const why = model.pickedBecause ? `, because ${model.pickedBecause}` : '';
    dialog.notice(
      `Using ${model.name} on ${ENGINE_TITLES[model.provider]} from now on${why}. \`drift models\` changes that.`,
    );
  }
  if (model.remoteHost)
    dialog.notice(`${model.name} is a remote model: the request and its context go to ${model.remoteHost}.`);
  const tamed = withoutThinking(observed(withLimits(model, settings.wait_seconds, dialog), settings.trace_dir, dialog));
  return model.remoteHost ? (await import('../middleware/redaction.ts')).withRedaction(tamed) : tamed;
}

class NeedsDownload extends Error {}

/** Undefined where a model would have to be downloaded first. */
export function connectIfReady(settings: Settings, reporter: Reporter): Promise<Model | undefined> {
  const agreeToDownload = (): Promise<void> => Promise.reject(new NeedsDownload());
  return connect(settings, { ...reporter, agreeToDownload }).catch((error: unknown) => {
    if (error instanceof NeedsDownload) return undefined;
    throw error;
  });
}
