import { existsSync } from 'node:fs';
import { writeSetting } from '../../../config/edit.ts';
import { driftPath, ensureDriftHome } from '../../../config/home.ts';
import { SETTINGS, type Setting } from '../../../config/schema.ts';
import {
  knownKey,
  loadSettings,
  parseSetting,
  resolveSettings,
  statedSettings,
  unknownKeyNotices,
  unknownKeys,
} from '../../../config/settings.ts';
import { DriftError } from '../../../core/errors.ts';
import { replaceFile } from '../../../core/files.ts';
import { REDACTED, redact } from '../../../secrets/redact.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import type { HandlerWithVerbs, Verb } from '../verb-table.ts';

const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

function withoutSecrets(key: string, value: unknown): unknown {
  if (key === 'api_key' && value) return REDACTED;
  if (key === 'env' || key === 'headers')
    return Object.fromEntries(Object.keys(Object(value)).map((name) => [name, REDACTED]));
  return typeof value === 'string' ? redact(value) : value;
}

function list(asJson: boolean): string {
  const rows = Object.entries(resolveSettings()).map(([key, { value, source }]) => ({
    key,
    source,
    value: JSON.parse(JSON.stringify({ [key]: value }, withoutSecrets))[key],
  }));
  if (asJson) return jsonText(Object.fromEntries(rows.map(({ key, ...rest }) => [key, rest])));
  return rows
    .map(({ key, value, source }) => `${key.padEnd(20)}${oneLine(asText(value)).padEnd(24)} ${source}\n`)
    .join('');
}

const IN_SHELL_FILES = ['key', 'second_key', 'guard', 'guard_unknown', 'rules'];

async function refreshShellFiles(verbs: readonly Verb[]): Promise<void> {
  (await import('../../../setup/installation.ts')).refreshShellFiles(loadSettings(), verbs);
}

async function change(name: string, text: string | undefined, verbs: readonly Verb[]): Promise<void> {
  // A misspelt key that is in the file must be removable too.
  const key = text === undefined && unknownKeys().includes(name) ? name : knownKey(name);
  writeSetting(key, text === undefined ? undefined : parseSetting(knownKey(name), text));
  const { env } = (SETTINGS as Record<string, Setting<unknown> | undefined>)[key] ?? {};
  if (env && process.env[env]) process.stderr.write(`${env} is set here, and comes before the file.\n`);
  if (!IN_SHELL_FILES.includes(key)) return;
  await refreshShellFiles(verbs);
  if (key !== 'rules') process.stderr.write(`New shells will use that ${key.endsWith('key') ? 'key' : 'setting'}.\n`);
}

async function edit(path: string, verbs: readonly Verb[]): Promise<void> {
  ensureDriftHome();
  if (!existsSync(path)) replaceFile(path, '{\n}\n');
  if (!(await (await import('../../terminal/questions.ts')).openEditor(path)))
    throw new DriftError('The editor failed.', 'Set VISUAL or EDITOR to another.');
  await refreshShellFiles(verbs);
}

export const config: HandlerWithVerbs = async ([action = 'list', key = '', ...value], flags, verbs) => {
  const path = driftPath('config.json');
  if (action === 'path') process.stdout.write(`${path}\n`);
  else if (action === 'edit') await edit(path, verbs);
  else if (action === 'get') process.stdout.write(`${asText(statedSettings()[knownKey(key)])}\n`);
  else if (action === 'list') process.stdout.write(list(flags.json === true));
  else await change(key, action === 'set' ? value.join(' ') : undefined, verbs);
  for (const notice of action === 'path' ? [] : unknownKeyNotices()) process.stderr.write(`${oneLine(notice)}\n`);
  return 0;
};
