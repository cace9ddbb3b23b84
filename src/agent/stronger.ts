// The models that a chat can change to, where its own is too small for changes to code.
import type { Settings } from '../config/schema.ts';
import { DriftError } from '../core/errors.ts';
import { listed } from '../core/words.ts';
import { isSmall, type Model } from '../model/model.ts';
import { adviceOn } from '../model/selection/advice.ts';
import { thisHardware } from '../model/selection/hardware.ts';
import { destinationOf, profileNamed, strongerProfile } from '../model/selection/profiles.ts';
import { findUpgrades } from '../model/selection/upgrades.ts';
import type { Session } from '../workflow/front.ts';
import { withModelName } from '../workflow/stronger.ts';
import type { AgentFront } from './events.ts';

export type ModelChoice = Pick<Settings, 'profile' | 'profiles'>;

interface ModelOption {
  name: string;
  /** Undefined if it is on this machine. */
  destination: string | undefined;
  choice(session: Session): Promise<ModelChoice>;
}

const NONE = 'None of them';

const labelOf = ({ name, destination }: ModelOption): string =>
  `${name} (${destination ? `remote: it goes to ${destination}` : 'on this machine'})`;

/** The user's own stronger profile comes first. This only looks, and sends nothing to another machine. */
async function optionsFor(settings: Settings, current: Model | undefined): Promise<ModelOption[]> {
  const own = [strongerProfile(settings) ?? []].flat().map(
    ({ name }): ModelOption => ({
      name: `your profile ${name}`,
      destination: destinationOf(profileNamed(name, settings), settings),
      choice: async () => ({ profile: name, profiles: settings.profiles }),
    }),
  );
  const found = (await findUpgrades(settings, current)).map(
    (upgrade): ModelOption => ({
      name: upgrade.model ?? upgrade.template,
      destination: upgrade.destination,
      async choice(session) {
        const profile = await withModelName(upgrade, upgrade.template, session);
        return { profile: upgrade.template, profiles: { ...settings.profiles, [upgrade.template]: profile } };
      },
    }),
  );
  return [...own, ...found];
}

/** Undefined if the model is large enough. */
export async function smallModelNotice(model: Model, settings: Settings): Promise<string | undefined> {
  if (!isSmall(model)) return undefined;
  const names = (await optionsFor(settings, model)).map(({ name }) => name);
  const small = `${model.name} is too small for most changes to code.`;
  if (names.length > 0) return `${small} Type /stronger to choose from ${listed(names, 6)}.`;
  const download = adviceOn(model, 'chat', thisHardware())[0]?.[1] ?? small;
  return `${download} \`drift models add\` adds a hosted model or a coding agent.`;
}

/** Only the user's own answer picks one, and it is for this conversation alone. Undefined if they pick none. */
export async function chooseStronger(
  { session, front, model }: { session: Session; front: AgentFront; model: Model | undefined },
  signal: AbortSignal,
): Promise<ModelChoice | undefined> {
  const offers = await optionsFor(session.settings, model);
  if (offers.length === 0)
    throw new DriftError(
      'Drift found no stronger model on this machine.',
      '`drift models add NAME TEMPLATE --stronger` adds one.',
    );
  const answer = async ({
    question,
    options = [],
  }: {
    question: string;
    options?: string[] | undefined;
  }): Promise<string> =>
    (await front.inquire([{ question, kind: options.length > 0 ? 'one' : 'text', options }], signal))[0] ?? '';
  const sent = `A remote model is sent this conversation, with the files and the output that it reads, and with secrets masked.\n`;
  const picked = await answer({
    question: `${offers.some(({ destination }) => destination) ? sent : ''}Which model should this chat use?`,
    options: [...offers.map(labelOf), NONE],
  });
  return offers.find((offer) => labelOf(offer) === picked)?.choice({ ...session, front: { ...session.front, answer } });
}
