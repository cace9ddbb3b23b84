import Table from 'cli-table3';
import { byteSize } from '../../../core/words.ts';
import { catalogModel, downloadBytes } from '../../../model/selection/catalog.ts';
import {
  type InstalledModel,
  installedModel,
  listInstalled,
  pull,
  removeInstalled,
  servedModels,
  sharersOf,
} from '../../../model/selection/library.ts';
import { isProfile } from '../../../model/selection/profiles.ts';
import { useModel } from '../../../model/selection/use.ts';
import { requireConsent, type Session } from '../../../workflow/front.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';
import { addProfile, removeProfile } from './profiles.ts';

async function use(name: string, { settings }: Session): Promise<string> {
  const chosen = await useModel(name, settings);
  const set = [
    'DRIFT_PROFILE',
    'DRIFT_MODEL',
    'DRIFT_PROVIDER',
    ...(isProfile(name, settings) ? ['DRIFT_ENDPOINT'] : []),
  ].filter((variable) => process.env[variable]);
  return `Drift now uses ${chosen}${set.length > 0 ? `, except where ${set[0]} is set, as it is here` : ''}.`;
}

function toDownload(name: string): number {
  const model = catalogModel(name);
  return model ? downloadBytes(model) : 0;
}

function describe({ inUse, name, provider, bytes, installed, host, profile }: InstalledModel): string[] {
  const where = host
    ? `${profile && name ? `${name} ` : ''}on ${host}`
    : `${byteSize(bytes)}${installed ? '' : `, not downloaded (a download of ${byteSize(toDownload(name))})`}`;
  return [`${inUse ? '*' : ' '} ${profile ?? name}`, profile ? 'profile' : provider, where].map(oneLine);
}

function tableOf(all: readonly InstalledModel[]): string[] {
  const borders = ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) => [
    side,
    `${side}-mid`,
    `${side}-left`,
    `${side}-right`,
  ]);
  const table = new Table({
    chars: { ...Object.fromEntries(borders.map((name) => [name, ''])), middle: ' ' },
    style: { border: [], 'padding-left': 0, 'padding-right': 1 },
  });
  table.push(...all.map(describe));
  return all.length > 0 ? table.toString().split('\n') : [];
}

async function drop(name: string, session: Session): Promise<string> {
  const { settings } = session;
  const model = await installedModel(name, settings);
  const shared = sharersOf(model).map((other) => ` ${other} is the same file, and goes too.`);
  const question = `Delete ${model.name} (${byteSize(model.bytes)}) from ${model.provider}?${shared.join('')}`;
  await requireConsent(session, question, 'Nothing was deleted');
  await removeInstalled(model, settings);
  return `${model.name} is deleted.`;
}

export const models: VerbHandler = async ([action = 'list', name = '', template], flags) => {
  const session = await openSession({ yes: flags.yes });
  const { settings } = session;
  const say = (line: string): boolean => process.stdout.write(`${oneLine(line)}\n`);
  if (action === 'use') say(await use(name, session));
  else if (action === 'test') await (await import('./test-model.ts')).testModel(name, flags.json === true, session);
  else if (action === 'add') say(await addProfile(name, template, flags, settings));
  else if (action === 'remove') say(isProfile(name, settings) ? removeProfile(name) : await drop(name, session));
  else if (action === 'pull') {
    await pull(name, settings, session.front);
    say(`${name} is ready. \`drift models use ${name}\` chooses it.`);
  } else {
    const all = [...(await listInstalled(settings)), ...servedModels(settings)];
    if (flags.json) process.stdout.write(jsonText(all));
    else for (const line of tableOf(all)) say(line.trimEnd());
  }
  return 0;
};
