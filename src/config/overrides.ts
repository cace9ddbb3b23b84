// A flag or a variable that names another engine or server sets aside what belongs to the one that it replaces.
import { SETTINGS, type SettingKey, type Settings } from './schema.ts';

type Layer = Partial<Record<SettingKey, unknown>>;

const KEYS = ['provider', 'endpoint', 'model', 'api_key', 'profile'] as const;

const originOf = (address: unknown): string => String(address).replace(/^(\w+:\/\/[^/]*).*/, '$1');

export function withoutOverridden(settings: Settings, flags: Layer, config: Layer): Settings {
  const variables: Layer = Object.fromEntries(KEYS.map((key) => [key, process.env[SETTINGS[key].env ?? '']]));
  const layers = [flags, variables, config];
  const levelOf = (key: SettingKey): number => [...layers, { [key]: true }].findIndex((layer) => layer[key]);
  const [provider, endpoint, model] = [levelOf('provider'), levelOf('endpoint'), levelOf('model')];
  const firstAmong = (some: Layer[], key: SettingKey): unknown => some.find((layer) => layer[key])?.[key];

  const beside = firstAmong(layers.slice(endpoint), 'provider');
  const isNamedTogether = provider === endpoint && layers[endpoint] !== config;
  const owner = [settings.endpoint_provider, beside].find((name) => name === 'openai' || name === 'ollama');
  const isForAnother =
    Boolean(settings.endpoint && owner && !flags.endpoint) &&
    !isNamedTogether &&
    ![owner, 'auto'].includes(settings.provider);
  const keyWasFor = firstAmong(layers.slice(endpoint + 1, levelOf('api_key') + 1), 'endpoint');
  return {
    ...settings,
    ...(Math.min(provider, endpoint, model) < levelOf('profile') && { profile: '' }),
    ...(keyWasFor !== undefined && originOf(keyWasFor) !== originOf(settings.endpoint) && { api_key: '' }),
    ...(isForAnother && { endpoint: '', api_key: '' }),
    ...(isForAnother && model > provider && { model: '' }),
  };
}
