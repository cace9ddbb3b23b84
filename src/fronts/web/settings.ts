// The settings behind the page. config.json has the last word, whoever wrote it.
import { writeSetting } from '../../config/edit.ts';
import { expandHome } from '../../config/home.ts';
import { ENGINES, type SettingKey, type Settings, TOOL_NAMES } from '../../config/schema.ts';
import { loadSettings, resolveSettings, type SettingFlags, statedSettings } from '../../config/settings.ts';
import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { projectRoot } from '../../effects/world.ts';
import { PROVIDERS } from '../../model/providers/registry.ts';
import { findInstalled, installedModel, listInstalled } from '../../model/selection/library.ts';
import { defaultProfile, destinationOf, hasHostedServer, isProfile } from '../../model/selection/profiles.ts';
import { withProvider } from '../../model/selection/resolve.ts';
import { isGgufFile } from '../../model/selection/use.ts';
import type { Session } from '../../workflow/front.ts';
import type { PanelSettings } from './protocol.ts';

export type SettingChanges = { [Key in 'provider' | 'model' | 'tools' | 'chat_auto']?: Settings[Key] | undefined };

/** The model's name as its engine has it. The engine is a field of its own, so a model never changes it. */
async function modelOfEngine(settings: Settings): Promise<string> {
  const { model } = settings;
  const profile = await withProvider(defaultProfile(settings), settings);
  const hasLibrary = PROVIDERS[profile.provider].library !== undefined;
  if (profile.provider === 'embedded' && isGgufFile(model)) return expandHome(model);
  // A server on this machine may serve the same model. With one elsewhere, the user has surely meant their own.
  if (!hasLibrary && !destinationOf(profile, settings)) return model;
  const found = await (hasLibrary ? installedModel : findInstalled)(model, {
    ...settings,
    provider: profile.provider as Settings['provider'],
  });
  if (!found || found.provider === profile.provider) return found?.name ?? model;
  throw new DriftError(
    `${model} runs ${PROVIDERS[found.provider].title}, which is not the chosen engine, so nothing was saved.`,
    'Choose that engine too.',
  );
}

export class LiveSettings {
  private readonly session: Session;
  private readonly flags: SettingFlags;

  constructor(session: Session, flags: SettingFlags) {
    this.session = session;
    this.flags = { ...flags };
  }

  refresh(): void {
    Object.assign(this.session.settings, loadSettings(this.flags));
  }

  async panel(): Promise<Omit<PanelSettings, 'isAutoNow'>> {
    this.refresh();
    const { settings, world } = this.session;
    const installed = (await listInstalled(settings)).filter((model) => model.installed);
    const sources = resolveSettings(this.flags);
    const overruling = (...keys: SettingKey[]): string | undefined =>
      keys.map((key) => sources[key].source).find((source) => source.startsWith('DRIFT_'));
    return {
      project: shortPath(projectRoot(world), { cwd: '/', home: world.home }),
      provider: settings.provider,
      providers: ['auto', ...ENGINES],
      model: settings.profile || settings.model,
      models: [...new Set([...installed.map(({ name }) => name), ...Object.keys(settings.profiles)])],
      tools: {
        ...Object.fromEntries(TOOL_NAMES.map((name) => [name, 'safe'])),
        ...(settings.tools as Record<string, string>),
      },
      chat_auto: settings.chat_auto,
      overruled: { provider: overruling('provider'), model: overruling('model', 'profile') },
    };
  }

  /** The model comes first, so that nothing is saved if it is refused. */
  async change({ provider, model, tools = {}, chat_auto: isAuto }: SettingChanges): Promise<void> {
    this.refresh();
    const { settings } = this.session;
    if (provider === 'openai' && !settings.endpoint)
      throw new DriftError(
        'That engine needs the address of its server, so nothing was saved.',
        'Set it with `drift config set endpoint ADDRESS`.',
      );
    // A hosted server's address stays in the file, and is marked as not being for a local engine.
    const leavesHosted = provider !== undefined && provider !== 'openai' && hasHostedServer(statedSettings());
    const wanted: Settings = {
      ...settings,
      ...(provider && { provider }),
      ...(leavesHosted && { endpoint_provider: 'openai' }),
    };
    const isNamed = model !== undefined && isProfile(model, settings);
    const setsModel = model !== undefined && !isNamed && model !== 'default';
    const own = setsModel && model ? await modelOfEngine({ ...wanted, model }) : undefined;
    if (leavesHosted) writeSetting('endpoint_provider', 'openai');
    if (provider) writeSetting('provider', provider);
    if (model !== undefined) writeSetting('profile', isNamed ? model : undefined);
    if (setsModel) writeSetting('model', own);
    for (const [name, policy] of Object.entries(tools))
      writeSetting(['tools', name], policy === 'safe' ? undefined : policy);
    if (isAuto !== undefined) writeSetting('chat_auto', isAuto);
    // A flag chose only what the page starts with.
    if (provider !== undefined || model !== undefined)
      Object.assign(this.flags, { provider: undefined, model: undefined });
  }
}
