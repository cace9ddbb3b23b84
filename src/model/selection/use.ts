// Making a model or a profile the one in use.
import { existsSync } from 'node:fs';
import { writeSetting } from '../../config/edit.ts';
import { expandHome } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { statedSettings } from '../../config/settings.ts';
import { catalogModel } from './catalog.ts';
import { findInstalled, type InstalledModel, installedModel, isLocalModel } from './library.ts';
import { hasHostedServer, hostOf, isProfile, libraryProfile, profileInUse, profileNamed } from './profiles.ts';

export const isGgufFile = (name: string): boolean => /\.gguf$/i.test(name) && existsSync(expandHome(name));

/** The server that the default settings name stays in the file, and is marked as not being for a local model. */
async function useOutsideProfiles(name: string, settings: Settings): Promise<string> {
  const isHosted = hasHostedServer(statedSettings());
  const isFile = isGgufFile(name);
  const isServed =
    !isFile &&
    (isHosted || settings.provider === 'openai') &&
    !catalogModel(name) &&
    !(await isLocalModel(name, settings));
  const model = isFile
    ? { provider: 'embedded', name: expandHome(name) }
    : isServed
      ? { provider: 'openai', name }
      : await installedModel(name, settings);
  if (isHosted) writeSetting('endpoint_provider', 'openai');
  writeSetting('provider', model.provider);
  writeSetting('model', model.name);
  return `${model.name} (${model.provider})`;
}

/** Returns what was chosen, in words. It writes nothing for a model that no engine has. */
export async function useModel(name: string, settings: Settings): Promise<string> {
  const isNamed = isProfile(name, settings);
  const chosen = isNamed
    ? `the profile ${name}, on ${hostOf(profileNamed(name, settings), settings)}`
    : name === 'default'
      ? 'the default settings'
      : await useOutsideProfiles(name, settings);
  writeSetting('profile', isNamed ? name : undefined);
  return chosen;
}

/** The settings for one conversation with a profile, an installed model, or another model of the server in use. */
export async function settingsFor(model: string | InstalledModel, settings: Settings): Promise<Settings> {
  if (typeof model !== 'string') {
    const { endpoint = '', api_key: key = '' } = libraryProfile(settings);
    const provider = model.provider as Settings['provider'];
    return { ...settings, provider, model: model.name, profile: '', endpoint, api_key: key };
  }
  if (isProfile(model, settings)) return { ...settings, profile: model };
  if (isGgufFile(model)) return { ...settings, provider: 'embedded', model, profile: '' };
  const installed = await findInstalled(model, settings);
  if (installed) return settingsFor(installed, settings);
  const profile = profileInUse(settings);
  if (!profile) return { ...settings, model };
  return { ...settings, profile, profiles: { [profile]: { ...profileNamed(profile, settings), model } } };
}
