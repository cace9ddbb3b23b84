// The settings behind the page. config.json has the last word, whoever wrote it.
import { writeSetting } from '../../config/edit.ts';
import { type SettingKey, type Settings, TOOL_NAMES } from '../../config/schema.ts';
import { loadSettings, resolveSettings, type SettingFlags } from '../../config/settings.ts';
import { DriftError } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { projectRoot } from '../../effects/world.ts';
import { listInstalled } from '../../model/selection/library.ts';
import { useModel } from '../../model/selection/use.ts';
import type { Session } from '../../workflow/front.ts';
import type { PanelSettings } from './protocol.ts';

export type Changes = { [Key in 'provider' | 'model' | 'tools' | 'chat_auto']?: Settings[Key] | undefined };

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

  async panel(): Promise<PanelSettings> {
    this.refresh();
    const { settings, world } = this.session;
    const installed = (await listInstalled(settings)).filter((model) => model.installed);
    const sources = resolveSettings(this.flags);
    const overruling = (...keys: SettingKey[]): string | undefined =>
      keys.map((key) => sources[key].source).find((source) => source.startsWith('DRIFT_'));
    return {
      project: shortPath(projectRoot(world), { cwd: '/', home: world.home }),
      provider: settings.provider,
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
  async change({ provider, model, tools = {}, chat_auto: isAuto }: Changes): Promise<PanelSettings> {
    this.refresh();
    const { settings } = this.session;
    if (provider === 'openai' && !settings.endpoint)
      throw new DriftError(
        'That engine needs the address of its server, so nothing was saved.',
        'Set it with `drift config set endpoint ADDRESS`.',
      );
    if (model) await useModel(model, { ...settings, provider: provider ?? settings.provider });
    else if (provider) writeSetting('provider', provider);
    if (model === '') for (const key of ['model', 'profile']) writeSetting(key, undefined);
    for (const [name, policy] of Object.entries(tools))
      writeSetting(['tools', name], policy === 'safe' ? undefined : policy);
    if (isAuto !== undefined) writeSetting('chat_auto', isAuto);
    // A flag chose only what the page starts with.
    if (provider !== undefined || model !== undefined)
      Object.assign(this.flags, { provider: undefined, model: undefined });
    return this.panel();
  }
}
