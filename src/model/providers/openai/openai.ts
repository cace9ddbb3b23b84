// Any server that speaks OpenAI's protocols, on this machine or hosted.
import type { Profile, Settings } from '../../../config/schema.ts';
import { DriftError, usageError } from '../../../core/errors.ts';
import { listed } from '../../../core/words.ts';
import { type Abilities, billionsIn, type Model } from '../../model.ts';
import { TAUGHT_MODEL } from '../../selection/catalog.ts';
import type { Endpoint } from '../../transport/endpoint.ts';
import { ifServerFails, ModelError, notUnderstood, type Server } from '../../transport/failures.ts';
import { bodyText, parsedJson } from '../../transport/http.ts';
import { callServer, FIRST_LOOK_MS, LOOKUP_SILENCE_MS } from '../../transport/server.ts';
import { endpointOf, remoteHostOf, requireModelName } from '../access.ts';
import type { NamedProfile, Provider } from '../provider.ts';

/** apfel and vLLM each tell a model's window in a field of their own. */
interface Served {
  id: string;
  created?: number;
  context_window?: number;
  max_model_len?: number;
}

/** Most servers do not tell their window. One that is smaller says so, and the conversation is then summarised. */
const ASSUMED_WINDOW = 32_768;
const NO_CHAT_MODEL = /embed|moderation|whisper|transcribe|dall-e|\b(tts|image|audio|realtime)\b/i;
/** Models whose names do not tell their size. */
const BILLIONS: Record<string, number> = { 'apple-foundationmodel': 3 };

function serverAt(endpoint: Endpoint): Server {
  const base = endpoint.url.replace(/\/(chat\/completions|responses)$/, '');
  const url = new URL(base).pathname === '/' ? `${base}/v1` : base;
  return {
    ...endpoint,
    url,
    label: `the server at ${url}`,
    // As OpenAI's and Anthropic's own clients have it. A 501 says that the server lacks a feature.
    isTransient: (status) => [408, 409, 429].includes(status) || (status >= 500 && status !== 501),
    hintForUnreachable: 'Start it, or correct DRIFT_ENDPOINT.',
    hintForMissing: 'Set DRIFT_MODEL to a model that it serves, and check DRIFT_ENDPOINT.',
  };
}

async function chatModels(server: Server, silenceMs: number = LOOKUP_SILENCE_MS): Promise<Served[]> {
  const text = await bodyText(await callServer(server, `${server.url}/models`, { silenceMs }));
  const served = parsedJson<{ data?: (Served | null)[] }>(text)?.data;
  if (!Array.isArray(served)) throw notUnderstood(server);
  return served.filter((model): model is Served => typeof model?.id === 'string' && !NO_CHAT_MODEL.test(model.id));
}

async function onlyModel(server: Server): Promise<string> {
  const ids = (await chatModels(server)).map(({ id }) => id);
  if (ids[0] && ids.length === 1) return ids[0];
  throw new ModelError(
    'missing',
    `${server.label} offers ${listed(ids, 5) || 'no model'}.`,
    'Choose one with DRIFT_MODEL.',
  );
}

async function abilitiesOf(server: Server, name: string): Promise<Abilities> {
  // A hosted model's window is larger than the assumed one, and its list is long.
  const served = server.local ? await chatModels(server).catch(ifServerFails([])) : [];
  const { context_window: told, max_model_len: alsoTold } = served.find(({ id }) => id === name) ?? {};
  return { tools: undefined, thinks: false, window: Math.min(ASSUMED_WINDOW, Number(told ?? alsoTold) || Infinity) };
}

async function open(profile: NamedProfile, settings: Settings): Promise<Model> {
  if (!profile.endpoint && !profile.isDetected) {
    throw new DriftError(
      'The openai provider needs an address.',
      'Set DRIFT_ENDPOINT, for example to http://localhost:8080/v1.',
    );
  }
  const server = serverAt(endpointOf(profile, settings));
  const name = profile.model || (await onlyModel(server));
  return {
    provider: 'openai',
    name,
    remoteHost: remoteHostOf(profile, settings),
    billions: BILLIONS[name] ?? billionsIn(name),
    // As from llama-server, given Drift's adapter and this name.
    isTaught: name === TAUGHT_MODEL.name,
    continues: name === TAUGHT_MODEL.name,
    secrets: server.secrets,
    abilities: () => abilitiesOf(server, name),
    chat: async (request) => (await import('./protocol.ts')).chat(server, name, request),
  };
}

/** A named server that is not Ollama is taken for one. Unnamed, it is one on Ollama's port, where apfel listens. */
async function detect(profile: NamedProfile, settings: Settings): Promise<boolean> {
  if (profile.endpoint) return true;
  const served = await chatModels(serverAt(endpointOf(profile, settings)), FIRST_LOOK_MS).catch(ifServerFails([]));
  return profile.model ? served.some(({ id }) => id === profile.model) : served.length === 1;
}

const hosted = (endpoint: string, variable: string): Omit<Profile, 'provider'> => ({ endpoint, key_env: variable });

export const openai: Provider = {
  title: 'on an OpenAI-compatible server',
  templates: {
    openai: hosted('https://api.openai.com/v1', 'OPENAI_API_KEY'),
    anthropic: hosted('https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'),
    gemini: hosted('https://generativelanguage.googleapis.com/v1beta/openai', 'GEMINI_API_KEY'),
    deepseek: hosted('https://api.deepseek.com/v1', 'DEEPSEEK_API_KEY'),
    groq: hosted('https://api.groq.com/openai/v1', 'GROQ_API_KEY'),
    mistral: hosted('https://api.mistral.ai/v1', 'MISTRAL_API_KEY'),
    openrouter: hosted('https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
    'llama-server': { endpoint: 'http://localhost:8080/v1' },
    lmstudio: { endpoint: 'http://localhost:1234/v1' },
    vllm: { endpoint: 'http://localhost:8000/v1' },
    apfel: { endpoint: 'http://localhost:11434/v1' },
  },
  destination: remoteHostOf,
  validate(profile, settings) {
    if (!profile.endpoint)
      throw usageError('The profile needs a server.', 'Give --endpoint, or the name of a template after its own.');
    requireModelName(profile, settings);
  },
  detect,
  async discover() {
    const keyed = Object.entries(this.templates).filter(([, { key_env: variable = '' }]) => process.env[variable]);
    return keyed.map(([template, { key_env: variable }]) => ({ template, found: `${variable} is set` }));
  },
  async modelNames(profile, settings) {
    const served = await chatModels(serverAt(endpointOf(profile, settings)));
    return served.sort((a, b) => (b.created ?? 0) - (a.created ?? 0)).map(({ id }) => id);
  },
  open,
};
