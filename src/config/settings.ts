import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { DriftError, EXIT, orUndefined } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { driftPath } from './home.ts';
import { SETTINGS, type Setting, type SettingKey, type Settings } from './schema.ts';

export type SettingFlags = Partial<Record<SettingKey, string>>;

export function readConfig(): Record<string, unknown> {
  const path = driftPath('config.json');
  const source = readText(path);
  if (source === undefined) return {};
  const errors: ParseError[] = [];
  const config: unknown = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [fault] = errors;
  if (fault) {
    const line = source.slice(0, fault.offset).split('\n').length;
    const cause = printParseErrorCode(fault.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new DriftError(
      `${path} is not valid JSON: ${cause} on line ${line}.`,
      'Correct that line; the file was left as it is.',
    );
  }
  if (typeof config !== 'object' || Array.isArray(config)) {
    throw new DriftError(`${path} must hold one object.`, 'Write it like {"model": "qwen2.5-coder:1.5b"}.');
  }
  return config as Record<string, unknown>;
}

function checked(setting: Setting<unknown>, value: unknown, origin: string, exitCode?: number): unknown {
  const result = setting.schema().safeParse(value);
  if (result.success) return result.data;
  throw new DriftError(`${origin} must be ${setting.expected}.`, 'Correct it, or remove it for the default.', exitCode);
}

/** Each setting comes from its flag, else the environment, else config.json, else its default. */
export function loadSettings(flags: SettingFlags = {}): Settings {
  const config = readConfig();
  const resolved = Object.entries<Setting<unknown>>(SETTINGS).map(([key, setting]) => {
    const fromText = (text: string): unknown => orUndefined(() => setting.fromText(text));
    const flag = flags[key as SettingKey];
    const variable = setting.env && process.env[setting.env];
    if (flag !== undefined) return [key, checked(setting, fromText(flag), `--${key.replaceAll('_', '-')}`, EXIT.usage)];
    if (variable) return [key, checked(setting, fromText(variable), String(setting.env))];
    if (config[key] == null) return [key, setting.fallback];
    return [key, checked(setting, config[key], `"${key}" in ${driftPath('config.json')}`)];
  });
  return Object.fromEntries(resolved) as Settings;
}
