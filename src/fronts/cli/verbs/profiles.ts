// `drift models add`, and `remove` for a profile.
import { writeSetting } from '../../../config/edit.ts';
import { PROFILE_NAME, type Profile, type Settings } from '../../../config/schema.ts';
import { parseSetting, readConfig } from '../../../config/settings.ts';
import { usageError } from '../../../core/errors.ts';
import { keySourceOf } from '../../../model/providers/access.ts';
import { withWholePaths } from '../../../model/providers/program/command.ts';
import { PROVIDERS } from '../../../model/providers/registry.ts';
import { isLocalModel } from '../../../model/selection/library.ts';
import { hostOf, isProfile, templates } from '../../../model/selection/profiles.ts';
import type { Flags } from '../verb-table.ts';

const templateNames = (): string => [...templates().keys()].join(', ');

function profileFrom(template: string, flags: Flags): Profile {
  const given = (flag: string): string | undefined => (typeof flags[flag] === 'string' ? flags[flag] : undefined);
  const base = given('command') ? undefined : templates().get(template);
  const provider = given('provider') ?? (given('command') ? 'program' : (base?.provider ?? 'openai'));
  const endpoint = given('endpoint') ?? base?.endpoint;
  // A template's key is for the template's server.
  const usualKey = given('keyCommand') || given('endpoint') ? undefined : base?.key_env;
  const profile = {
    provider,
    endpoint,
    model: given('model'),
    key_env: given('keyEnv') ?? usualKey,
    key_command: given('keyCommand'),
    agent: base?.agent,
    command: given('command') && withWholePaths(given('command') ?? ''),
  };
  if (profile.key_env && !/^[A-Z_][A-Z\d_]*$/i.test(profile.key_env))
    throw usageError(
      '--key-env takes the name of a variable, and not the key itself.',
      'Write it like OPENAI_API_KEY.',
    );
  return (parseSetting('profiles', JSON.stringify({ new: profile }), 'The profile') as { new: Profile }).new;
}

export async function addProfile(
  name: string,
  template: string | undefined,
  flags: Flags,
  settings: Settings,
): Promise<string> {
  if (!PROFILE_NAME.test(name) || (await isLocalModel(name, settings)))
    throw usageError(
      `A profile cannot be called ${name}.`,
      "Take letters, digits and dashes, and no local model's name.",
    );
  if (isProfile(name, settings))
    throw usageError(`You have a profile ${name} already.`, `\`drift models remove ${name}\` removes it.`);
  if (template !== undefined && !templates().has(template))
    throw usageError(`There is no template ${template}.`, `Choose from ${templateNames()}.`);
  if (flags.command !== undefined && (template || !flags.command || (flags.provider ?? 'program') !== 'program'))
    throw usageError(
      '--command takes a program, in place of a template or a provider.',
      "Write it like --command 'llm -m big'.",
    );
  const profile = profileFrom(template ?? name, flags);
  PROVIDERS[profile.provider].validate?.(profile, settings);
  const host = hostOf(profile, settings);
  writeSetting(['profiles', name], profile);
  if (flags.stronger) writeSetting('stronger', name);
  const key = keySourceOf(profile) ? `, with the key from ${keySourceOf(profile)}` : '';
  return `The profile ${name} asks ${profile.model ?? 'the model'} on ${host}${key}. Choose it with --model ${name}, or for good with \`drift models use ${name}\`.`;
}

export function removeProfile(name: string): string {
  writeSetting(['profiles', name], undefined);
  for (const key of ['profile', 'stronger', 'model']) if (readConfig()[key] === name) writeSetting(key, undefined);
  return `The profile ${name} is removed.`;
}
