// Better models than the one in use. Each is named once, and nothing changes until the user says so.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath, ensureDriftHome } from '../../config/home.ts';
import type { Settings } from '../../config/schema.ts';
import { attempt, UNWRITABLE } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import type { Reporter } from '../../core/reporter.ts';
import { byteSize } from '../../core/words.ts';
import { isSmall, type Model } from '../model.ts';
import { PROVIDERS } from '../providers/registry.ts';
import { type CatalogModel, SMALL_AGENT_MODEL, STRONGER_MODEL, TAUGHT_MODEL } from './catalog.ts';
import { type Hardware, hasRoomForStrongerModel, suitsStrongerModel, thisHardware } from './hardware.ts';
import { profileInUse } from './profiles.ts';

const getting = ({ name }: CatalogModel): string =>
  `\`drift models pull ${name}\` and then \`drift models use ${name}\``;

/** By topic, the most useful first. */
export function adviceOn(model: Model, job: 'commands' | 'chat', hardware: Hardware): [topic: string, text: string][] {
  const { accelerator } = hardware;
  const hasRoom = isSmall(model) && hasRoomForStrongerModel(hardware);
  const stronger = `${STRONGER_MODEL.title} (${byteSize(STRONGER_MODEL.bytesOnDisk)})`;
  if (job === 'chat') {
    const { name, title, bytesOnDisk } = hasRoom ? STRONGER_MODEL : SMALL_AGENT_MODEL;
    const engine = PROVIDERS[model.provider].library ? '' : '--provider embedded ';
    const text = `${model.name} is too small for most changes in a chat. ${title} (${byteSize(bytesOnDisk)}) is larger, and should do better: \`drift chat ${engine}--model ${name}\` offers to download it.`;
    return isSmall(model) && name !== model.name ? [['chat', text]] : [];
  }
  const needsOllama = !suitsStrongerModel(hardware, model.provider)
    ? ' Only Ollama uses your GPU, so start that first and set DRIFT_PROVIDER=ollama.'
    : '';
  const advice: [string, string | false][] = [
    [
      'taught',
      !model.isTaught &&
        `You keep ${model.name}. Drift also has a small model that was trained for shell commands: to try it, run ${getting(TAUGHT_MODEL)}.`,
    ],
    [
      'stronger',
      hasRoom &&
        accelerator !== undefined &&
        `This machine can run the stronger ${stronger}: run ${getting(STRONGER_MODEL)}.${needsOllama}`,
    ],
  ];
  return advice.filter((entry): entry is [string, string] => entry[1] !== false);
}

/** False if it was told before, or if that could not be noted and would be told for ever. */
export function isFirstTime(topic: string): boolean {
  const mark = (): boolean => {
    ensureDriftHome();
    writeFileSync(join(makePrivateFolder(driftPath('cache', 'told')), topic), '', { flag: 'wx' });
    return true;
  };
  return !existsSync(driftPath('cache', 'told', topic)) && attempt(UNWRITABLE, mark) === true;
}

/** The first run names a stronger model that is at hand. Later, `a`, `doctor` and `setup` do. */
export async function adviseOfUpgrades(
  model: Model | undefined,
  settings: Settings,
  reporter: Reporter,
): Promise<void> {
  if (settings.endpoint || Object.keys(settings.profiles).length > 0 || !isFirstTime('upgrades')) return;
  const { findUpgrades, upgradeAdvice } = await import('./upgrades.ts');
  const text = upgradeAdvice(await findUpgrades(settings, model));
  if (text) reporter.notice(text);
}

export function advise(model: Model, job: 'commands' | 'chat', settings: Settings, reporter: Reporter): void {
  // Whoever names a server has chosen for themselves.
  if (job === 'commands' && (settings.endpoint || model.remoteHost || profileInUse(settings))) return;
  const [, text] = adviceOn(model, job, thisHardware()).find(([topic]) => isFirstTime(topic)) ?? [];
  if (text) reporter.notice(text);
}
