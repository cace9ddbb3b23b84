import { existsSync } from 'node:fs';
import { writeSetting } from '../../config/edit.ts';
import { expandHome } from '../../config/home.ts';
import { byteSize } from '../../core/words.ts';
import { installedModel, pull, remove, sharersOf, shelf } from '../../model/library.ts';
import { requireConsent, type Session } from '../../workflow/front.ts';
import { jsonText, oneLine } from '../terminal/text.ts';
import { openSession } from './session.ts';
import type { Action } from './verbs.ts';

async function use(name: string, { settings }: Session): Promise<string> {
  const isFile = /\.gguf$/i.test(name) && existsSync(expandHome(name));
  const remote = settings.provider === 'openai' && { provider: settings.provider, name };
  const model = isFile
    ? { provider: 'embedded', name: expandHome(name) }
    : remote || (await installedModel(name, settings));
  writeSetting('provider', model.provider);
  writeSetting('model', model.name);
  return `Drift now uses ${model.name} (${model.provider})${process.env.DRIFT_MODEL ? ', except where DRIFT_MODEL is set, as it is here' : ''}.`;
}

async function drop(name: string, session: Session): Promise<string> {
  const { settings } = session;
  const model = await installedModel(name, settings);
  const shared = sharersOf(model).map((other) => ` ${other} is the same file, and goes too.`);
  const question = `Delete ${model.name} (${byteSize(model.bytes)}) from ${model.provider}?${shared.join('')}`;
  await requireConsent(session, question, 'Nothing was deleted');
  await remove(model, settings);
  return `${model.name} is deleted.`;
}

export const models: Action = async ([action = 'list', name = ''], flags) => {
  const session = await openSession(flags);
  const say = (line: string): boolean => process.stdout.write(`${oneLine(line)}\n`);
  if (action === 'use') say(await use(name, session));
  else if (action === 'remove') say(await drop(name, session));
  else if (action === 'pull') {
    await pull(name, session.settings, session.front);
    say(`${name} is ready. \`drift models use ${name}\` chooses it.`);
  } else if (flags.json) process.stdout.write(jsonText(await shelf(session.settings)));
  else {
    for (const { inUse, name: title, provider, bytes, installed } of await shelf(session.settings)) {
      say(
        `${inUse ? '*' : ' '} ${title.padEnd(30)} ${provider.padEnd(9)} ${byteSize(bytes)}${installed ? '' : ', not downloaded'}`,
      );
    }
  }
  return 0;
};
