// Named models. The settings outside any profile are the default one.
import { spawnSync } from 'node:child_process';
import type { Profile, Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { listed } from '../../core/words.ts';
import { parseEndpoint } from '../transport/endpoint.ts';

const KEY_WAIT_MS = 60_000;

const hosted = (endpoint: string, variable: string): Profile => ({ provider: 'openai', endpoint, key_env: variable });

export const TEMPLATES: Record<string, Profile> = {
  openai: hosted('https://api.openai.com/v1', 'OPENAI_API_KEY'),
  anthropic: hosted('https://api.anthropic.com/v1', 'ANTHROPIC_API_KEY'),
  gemini: hosted('https://generativelanguage.googleapis.com/v1beta/openai', 'GEMINI_API_KEY'),
  deepseek: hosted('https://api.deepseek.com/v1', 'DEEPSEEK_API_KEY'),
  groq: hosted('https://api.groq.com/openai/v1', 'GROQ_API_KEY'),
  mistral: hosted('https://api.mistral.ai/v1', 'MISTRAL_API_KEY'),
  openrouter: hosted('https://openrouter.ai/api/v1', 'OPENROUTER_API_KEY'),
  'ollama-cloud': { provider: 'ollama', endpoint: 'https://ollama.com', key_env: 'OLLAMA_API_KEY' },
  ollama: { provider: 'ollama' },
  'llama-server': { provider: 'openai', endpoint: 'http://localhost:8080/v1' },
  lmstudio: { provider: 'openai', endpoint: 'http://localhost:1234/v1' },
  vllm: { provider: 'openai', endpoint: 'http://localhost:8000/v1' },
};

export const isProfile = (name: string, { profiles }: Settings): boolean => Object.hasOwn(profiles, name);

/** Empty for the default one. */
export function profileInUse(settings: Settings): string {
  return !settings.profile && isProfile(settings.model, settings) ? settings.model : settings.profile;
}

export function profileNamed(name: string, settings: Settings): Profile {
  if (isProfile(name, settings)) return settings.profiles[name] as Profile;
  const others = Object.keys(settings.profiles);
  throw new DriftError(
    `There is no profile "${name}".`,
    others.length > 0 ? `You have ${listed(others, 8)}.` : '`drift models add` makes one.',
  );
}

/** Where its requests go, in words. */
export function hostOf({ provider, endpoint, model = '' }: Profile): string {
  const { local, host } = parseEndpoint((provider !== 'embedded' && endpoint) || '');
  return /[:-]cloud$/i.test(model) ? 'ollama.com' : local ? 'this machine' : host;
}

export function keySourceOf({ key_env: variable, key_command: command }: Profile): string | undefined {
  return command ? `the command \`${command}\`` : variable && `the variable ${variable}`;
}

export function keyOf(name: string, profile: Profile): string {
  const { key_env: variable, key_command: command } = profile;
  // A password manager may ask on the terminal.
  const run = command
    ? spawnSync('sh', ['-c', command], { encoding: 'utf8', timeout: KEY_WAIT_MS, stdio: ['ignore', 'pipe', 'inherit'] })
    : undefined;
  const key = (run ? (run.status === 0 ? run.stdout : '') : (process.env[variable ?? ''] ?? ''))
    .trim()
    .split(/\r?\n/, 1)
    .join('');
  if (key || !keySourceOf(profile)) return key;
  throw new DriftError(
    `The profile ${name} takes its key from ${keySourceOf(profile)}, which gave none.`,
    command ? 'Try that command yourself.' : 'Set it, and try again.',
  );
}

/** The one that the user has named so, or else their only other one. */
export function strongerProfile(settings: Settings): { name: string; host: string } | undefined {
  const names = Object.keys(settings.profiles);
  const name = settings.stronger || (names.length === 1 ? (names[0] ?? '') : '');
  if (!isProfile(name, settings) || name === profileInUse(settings)) return undefined;
  const host = hostOf(profileNamed(name, settings));
  return settings.local_only && host !== 'this machine' ? undefined : { name, host };
}
