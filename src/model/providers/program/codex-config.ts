// Codex runs without the user's settings, which name tools and hooks. Those that say where it sends a request, and how
// it signs in, are handed over: otherwise a request that is meant for the user's own server would go to OpenAI.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { DriftError } from '../../../core/errors.ts';
import { readText } from '../../../core/files.ts';

type Table = Record<string, unknown>;

const KEPT = ['model', 'model_provider', 'openai_base_url', 'chatgpt_base_url', 'cli_auth_credentials_store'];

const tableAt = (table: Table, ...keys: unknown[]): Table =>
  keys.reduce<Table>((inner, key) => Object(inner[String(key)]), table);

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}

function readConfig(): Table {
  const file = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml');
  try {
    const config = parse(readText(file) ?? '');
    return { ...config, ...tableAt(config, 'profiles', config.profile) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new DriftError(`${file} is not valid TOML on line ${error.line}, so nothing was sent.`, 'Correct that line.');
  }
}

/** Each setting is a value for `-c`. A token or a header goes through the environment, which other users cannot see. */
export function codexProvider(): { settings: string[]; env: Record<string, string> } {
  const config = readConfig();
  const settings = KEPT.filter((key) => key in config).map((key) => `${key}=${inlineToml(config[key])}`);
  const env: Record<string, string> = {};
  const hidden = (value: unknown): string => {
    const variable = `DRIFT_CODEX_${Object.keys(env).length}`;
    env[variable] = String(value);
    return variable;
  };
  const own = tableAt(config, 'model_providers', config.model_provider);
  const { experimental_bearer_token: token, http_headers: headers, ...provider } = own;
  if (token) provider.env_key ??= hidden(token);
  for (const [name, value] of Object.entries(headers ?? {}))
    provider.env_http_headers = { [name]: hidden(value), ...tableAt(provider, 'env_http_headers') };
  if (Object.keys(provider).length > 0)
    settings.push(`model_providers=${inlineToml({ [String(config.model_provider)]: provider })}`);
  return { settings, env };
}
