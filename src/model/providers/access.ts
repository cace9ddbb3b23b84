// A profile's server and key, and whether the settings let Drift use them.
import { spawnSync } from 'node:child_process';
import type { Profile, Settings } from '../../config/schema.ts';
import { DriftError, usageError } from '../../core/errors.ts';
import { type Endpoint, parseEndpoint } from '../transport/endpoint.ts';
import type { NamedProfile } from './provider.ts';

const KEY_WAIT_MS = 60_000;

/** A password manager may ask each time, so each command runs once in a process. */
const keysByCommand = new Map<string, string>();

export function refuseIfLocalOnly(destination: string | undefined, { local_only: isLocalOnly }: Settings): void {
  if (destination && isLocalOnly)
    throw new DriftError(
      `That model is on ${destination}, and the setting local_only allows none but this machine's, so nothing was sent.`,
      'Choose another with `drift models`.',
    );
}

export function keySourceOf(profile: Pick<Profile, 'key_env' | 'key_command'>): string | undefined {
  const { key_env: variable, key_command: command } = profile;
  return command ? `the command \`${command}\`` : variable && `the variable ${variable}`;
}

const firstLine = (text: string): string => text.trim().split(/\r?\n/, 1).join('');

function keyFrom(command: string): string {
  const run = (): string => {
    const { status, stdout } = spawnSync('/bin/sh', ['-c', command], {
      encoding: 'utf8',
      timeout: KEY_WAIT_MS,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    return status === 0 ? firstLine(stdout) : '';
  };
  const key = keysByCommand.get(command) || run();
  keysByCommand.set(command, key);
  return key;
}

function keyOf(profile: NamedProfile): string {
  const { name, key_env: variable, key_command: command, api_key: own = '' } = profile;
  if (!keySourceOf(profile)) return own;
  const key = command ? keyFrom(command) : firstLine(process.env[variable ?? ''] ?? '');
  if (key) return key;
  throw new DriftError(
    `The profile ${name} takes its key from ${keySourceOf(profile)}, which gave none.`,
    command ? 'Try that command yourself.' : 'Set it, and try again.',
  );
}

/** A profile that names no server means the one on Ollama's port. */
function addressOf({ endpoint }: Pick<Profile, 'endpoint'>, settings: Settings): string {
  return endpoint || process.env.OLLAMA_ENDPOINT || process.env.OLLAMA_HOST || settings.ollama_url;
}

/** Undefined for a server on this machine. */
export function remoteHostOf(profile: Pick<Profile, 'endpoint'>, settings: Settings): string | undefined {
  const { local, host } = parseEndpoint(addressOf(profile, settings));
  return local ? undefined : host;
}

/** A server on this machine can be asked which model it has. */
export function requireModelName(profile: Profile, settings: Settings): void {
  const host = remoteHostOf(profile, settings);
  if (host && !profile.model)
    throw usageError('The profile needs a model.', `Give --model with the name that ${host} has for it.`);
}

/** The profile's server, with its key. No key is fetched for a server that the settings forbid. */
export function endpointOf(profile: NamedProfile, settings: Settings): Endpoint {
  refuseIfLocalOnly(remoteHostOf(profile, settings), settings);
  const address = addressOf(profile, settings);
  const isOllamaCloud = new URL(parseEndpoint(address).url).origin === 'https://ollama.com';
  const key = keyOf(profile) || (isOllamaCloud ? process.env.OLLAMA_API_KEY : '');
  const hintForKey = profile.name
    ? `The profile ${profile.name} takes its key from ${keySourceOf(profile) ?? 'nowhere'}.`
    : undefined;
  return { ...parseEndpoint(address, key), hintForKey };
}
