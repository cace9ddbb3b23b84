import type { Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import type { Reporter } from '../../core/reporter.ts';
import { withoutThinking } from '../middleware/thinking.ts';
import { withLimits } from '../middleware/timeout.ts';
import { observed } from '../middleware/trace.ts';
import type { Model, SetupDialog } from '../model.ts';
import { refuseIfLocalOnly } from '../providers/access.ts';
import { PROVIDERS } from '../providers/registry.ts';
import { catalogModel } from './catalog.ts';
import { type RememberedChoice, rememberChoice, rememberedChoice } from './choice.ts';
import { type ResolvedProfile, resolveProfile } from './resolve.ts';

export const describeModel = ({ name, provider }: Model): string => `${name} ${PROVIDERS[provider].title}`;

/** Whoever pulls a model with a profile's name later, and asks for it, does not mean another machine. */
async function refuseIfAmbiguous({ name }: ResolvedProfile, settings: Settings): Promise<void> {
  if (name && !settings.profile && (await (await import('./library.ts')).isLocalModel(name, settings)))
    throw new DriftError(
      `${name} names both a profile and a model of Ollama's, so nothing was sent.`,
      `Write ${name}:latest for the model, or rename the profile with \`drift config edit\`.`,
    );
}

/** What Drift picks by itself is remembered, but a model that it does not know only once that has answered. */
async function open(
  profile: ResolvedProfile,
  settings: Settings,
  dialog: SetupDialog,
  remembers: boolean,
): Promise<Model> {
  const [provider, before] = [PROVIDERS[profile.provider], rememberedChoice()];
  // A server that the user names may be another one each time, so nothing is remembered about it.
  const picksModel = !profile.model && !profile.endpoint && provider.library !== undefined;
  const pickedBefore = picksModel ? before.models[profile.provider] : undefined;
  const model = await provider.open({ ...profile, pickedBefore }, settings, dialog);
  refuseIfLocalOnly(model.remoteHost, settings);

  const after: RememberedChoice = {
    provider: profile.isDetected ? profile.provider : before.provider,
    models: picksModel ? { ...before.models, [profile.provider]: model.name } : before.models,
  };
  if (!remembers || JSON.stringify(after) === JSON.stringify(before)) return model;
  const why = model.pickedBecause ? `, because ${model.pickedBecause}` : '';
  dialog.notice(`Using ${describeModel(model)}${why}. \`drift models\` changes that.`);
  let isRemembered = false;
  const remember = (): void => {
    if (!isRemembered) rememberChoice(after);
    isRemembered = true;
  };
  if (catalogModel(model.name)) remember();
  const chat: Model['chat'] = async (request) => {
    const reply = await model.chat(request);
    remember();
    return reply;
  };
  return { ...model, chat };
}

/** The model that is lent over ssh, or else that of the profile in use. */
export async function connect(settings: Settings, dialog: SetupDialog, { remembers = true } = {}): Promise<Model> {
  if (process.env.DRIFT_LOAN) {
    const lent = await (await import('../proxy.ts')).borrow(process.env.DRIFT_LOAN);
    refuseIfLocalOnly(lent.remoteHost, settings);
    return observed(lent, settings.trace_dir, dialog);
  }
  const profile = await resolveProfile(settings);
  await refuseIfAmbiguous(profile, settings);
  const model = await open(profile, settings, dialog, remembers);
  if (model.remoteHost)
    dialog.notice(`${model.name} is a remote model: the request and its context go to ${model.remoteHost}.`);
  const wrapped = withoutThinking(
    observed(withLimits(model, settings.wait_seconds, dialog), settings.trace_dir, dialog),
  );
  return model.remoteHost ? (await import('../middleware/redaction.ts')).withRedaction(wrapped) : wrapped;
}

class NeedsDownload extends Error {}

/** Undefined where a model would have to be downloaded first. It only looks, and remembers no pick. */
export function connectIfReady(settings: Settings, reporter: Reporter): Promise<Model | undefined> {
  const agreeToDownload = (): Promise<void> => Promise.reject(new NeedsDownload());
  return connect(settings, { ...reporter, agreeToDownload }, { remembers: false }).catch((error: unknown) => {
    if (error instanceof NeedsDownload) return undefined;
    throw error;
  });
}
