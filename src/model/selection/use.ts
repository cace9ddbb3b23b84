// Making a model or a profile the one in use.
import { existsSync } from 'node:fs';
import { writeSetting } from '../../config/edit.ts';
import { expandHome } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { statedSettings } from '../../config/settings.ts';
import { catalogModel } from './catalog.ts';
import { hasHostedServer, installedModel, isLocalModel } from './library.ts';
import { hostOf, isProfile, profileNamed } from './profiles.ts';

/** The server that the default settings name stays in the file, and is marked as not being for a local model. */
async function useOutsideProfiles(name: string, settings: Settings): Promise<string> {
  const isHosted = hasHostedServer(statedSettings());
  const isFile = /\.gguf$/i.test(name) && existsSync(expandHome(name));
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
    ? `the profile ${name}, on ${hostOf(profileNamed(name, settings))}`
    : name === 'default'
      ? 'the default settings'
      : await useOutsideProfiles(name, settings);
  writeSetting('profile', isNamed ? name : undefined);
  return chosen;
}
