// Offers a stronger model that the user has at hand. Only a key press agrees to one: `--yes` never does.

import { writeSetting } from '../config/edit.ts';
import type { Profile, Settings } from '../config/schema.ts';
import { DriftError } from '../core/errors.ts';
import type { Model } from '../model/model.ts';
import { PROVIDERS } from '../model/providers/registry.ts';
import { connectIfReady } from '../model/selection/connect.ts';
import { isProfile } from '../model/selection/profiles.ts';
import { findUpgrades, needsModelName, type Upgrade, upgradeAdvice } from '../model/selection/upgrades.ts';
import { ifServerFails } from '../model/transport/failures.ts';
import { connectOrChoose } from './first-model.ts';
import type { Front, Session } from './front.ts';

const NONE = 'None of them';
const CONTEXT_SENT =
  "So does any piped text, failed command or terminal output that it is about, with the names of the folder's files, branches and scripts, the columns of files that you name, your user name and your instructions. Likely secrets are masked.";
const MOST_MODELS = 30;

const labelOf = ({ model, template, destination }: Upgrade): string =>
  `${model ?? template} (${destination ? 'remote' : 'on this machine'})`;

async function agreedUpgrade(upgrades: Upgrade[], front: Front): Promise<Upgrade | undefined> {
  const question = 'A stronger model is right more often. Which of these should Drift offer you?';
  const label = upgrades.length > 1 && (await front.answer({ question, options: [...upgrades.map(labelOf), NONE] }));
  const upgrade = upgrades.find((other) => label === false || labelOf(other) === label);
  if (!upgrade) return undefined;
  const where = upgrade.destination
    ? `Each time you ask it, your request goes to ${upgrade.destination}. ${CONTEXT_SENT}`
    : 'It runs on this machine.';
  const isAgreed = await front.confirm(`${upgrade.found}. Use it as a second opinion, under the key a? ${where}`);
  return isAgreed ? upgrade : undefined;
}

export async function withModelName(upgrade: Upgrade, name: string, { front, settings }: Session): Promise<Profile> {
  const { profile } = upgrade;
  if (!needsModelName(upgrade)) return profile;
  // Not every server lists its models, and the name can be typed.
  const names = await PROVIDERS[profile.provider].modelNames?.({ ...profile, name }, settings).catch(ifServerFails([]));
  const model = await front.answer({ question: 'Which of its models?', options: names?.slice(0, MOST_MODELS) });
  if (!model) throw new DriftError('No model was named, so nothing was set up.');
  return { ...profile, model };
}

/** Saves the profile as the second opinion, and returns the settings with it. */
async function add(upgrade: Upgrade, session: Session): Promise<Settings> {
  const { settings } = session;
  let name = upgrade.template;
  for (let number = 2; isProfile(name, settings); number++) name = `${upgrade.template}-${number}`;
  const profile = await withModelName(upgrade, name, session);
  writeSetting(['profiles', name], profile);
  writeSetting('stronger', name);
  session.front.notice(`That is now the profile ${name}. \`drift models remove ${name}\` removes it.`);
  return { ...settings, profiles: { ...settings.profiles, [name]: profile }, stronger: name };
}

/** For `a` under a doubted answer, where there is no second opinion yet. It throws if none is set up. */
export async function setUpStronger(session: Session, current: Model | undefined): Promise<Settings> {
  const upgrades = await findUpgrades(session.settings, current);
  const upgrade = await agreedUpgrade(upgrades, session.front);
  if (upgrade) return add(upgrade, session);
  throw new DriftError(
    upgrades.length > 0 ? 'Nothing was sent.' : 'Drift found no stronger model on this machine.',
    '`drift models add NAME TEMPLATE --stronger` adds one, and `drift config set stronger NAME` picks one of yours.',
  );
}

/** For `drift setup`. The offer comes before any download, which whoever takes it for every request does not need. */
export async function setUpModel(session: Session): Promise<void> {
  const { front, settings, consent } = session;
  const current = await connectIfReady(settings, { ...front, notice: () => {} });
  const upgrades = Object.keys(settings.profiles).length > 0 ? [] : await findUpgrades(settings, current);
  const asks = front.interactive && !consent.yes;
  const advice = !asks && upgradeAdvice(upgrades);
  if (advice) front.notice(advice);
  const upgrade = asks ? await agreedUpgrade(upgrades, front) : undefined;
  const stronger = upgrade && (await add(upgrade, session)).stronger;
  const saving = current ? '' : ' Drift then needs no download of its own model.';
  if (stronger && (await front.confirm(`Ask it for every request too?${saving}`))) writeSetting('profile', stronger);
  else await connectOrChoose(session);
}
