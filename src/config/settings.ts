import { closest } from '../core/distance.ts';
import { attempt, DriftError, EXIT, MALFORMED, usageError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { driftPath } from './home.ts';
import { parseJsonObject } from './json.ts';
import { withoutOverridden } from './overrides.ts';
import { SETTINGS, type Setting, type SettingKey, type Settings } from './schema.ts';

export type SettingFlags = Partial<Record<SettingKey, string>>;

export function readConfig(): Record<string, unknown> {
  const path = driftPath('config.json');
  const source = readText(path);
  return source === undefined ? {} : parseJsonObject(source, path, '{"model": "qwen2.5-coder:1.5b"}');
}

function checked(setting: Setting<unknown>, value: unknown, origin: string, exitCode?: number): unknown {
  const result = setting.schema().safeParse(value);
  if (result.success) return result.data;
  throw new DriftError(`${origin} must be ${setting.expected}.`, 'Correct it, or remove it for the default.', exitCode);
}

export function parseSetting(
  key: SettingKey,
  text: string,
  origin: string = key,
  exitCode: number = EXIT.usage,
): unknown {
  const setting: Setting<unknown> = SETTINGS[key];
  return checked(
    setting,
    attempt(MALFORMED, () => setting.fromText(text)),
    origin,
    exitCode,
  );
}

/** Each setting comes from its flag, else the environment, else config.json, else its default. */
export function resolveSettings(flags: SettingFlags = {}): Record<SettingKey, { value: unknown; source: string }> {
  const config = readConfig();
  const resolve = (key: SettingKey): { value: unknown; source: string } => {
    const setting: Setting<unknown> = SETTINGS[key];
    const [flag, variable] = [flags[key], setting.env && process.env[setting.env]];
    if (flag !== undefined) return { value: parseSetting(key, flag, `--${key.replaceAll('_', '-')}`), source: 'flag' };
    if (setting.env && variable)
      return { value: parseSetting(key, variable, setting.env, EXIT.failure), source: setting.env };
    if (config[key] == null) return { value: setting.fallback, source: 'default' };
    return { value: checked(setting, config[key], `"${key}" in ${driftPath('config.json')}`), source: 'config.json' };
  };
  return eachSetting(resolve);
}

function eachSetting<T>(valueFor: (key: SettingKey) => T): Record<SettingKey, T> {
  return Object.fromEntries(Object.keys(SETTINGS).map((key) => [key, valueFor(key as SettingKey)])) as Record<
    SettingKey,
    T
  >;
}

/** As they are set. */
export function statedSettings(flags: SettingFlags = {}): Settings {
  const resolved = resolveSettings(flags);
  return eachSetting((key) => resolved[key].value) as Settings;
}

/** As they apply. */
export function loadSettings(flags: SettingFlags = {}): Settings {
  return withoutOverridden(statedSettings(flags), flags, readConfig());
}

export function defaultSettings(): Settings {
  return eachSetting((key) => SETTINGS[key].fallback) as Settings;
}

function suggestionFor(name: string): string {
  const [near] = closest(name.toLowerCase(), Object.keys(SETTINGS), 3);
  return near ? `Did you mean "${near}"?` : '`drift config list` shows them all.';
}

export function knownKey(name: string): SettingKey {
  if (Object.hasOwn(SETTINGS, name)) return name as SettingKey;
  throw usageError(`There is no setting "${name}".`, suggestionFor(name));
}

export function unknownKeys(): string[] {
  return Object.keys(readConfig()).filter((name) => !Object.hasOwn(SETTINGS, name) && name !== 'version');
}

export function unknownKeyNotices(): string[] {
  return unknownKeys().map((name) => `config.json has the unknown key "${name}". ${suggestionFor(name)}`);
}
