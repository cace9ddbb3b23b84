// A machine that can run a stronger local model than Drift's own is offered that one, which has to prove itself there.
import { DriftError, EXIT, errorMessage } from '../core/errors.ts';
import { duration } from '../core/words.ts';
import type { Model, SetupDialog } from '../model/model.ts';
import { isFirstTime } from '../model/selection/advice.ts';
import { type CatalogModel, STRONGER_MODEL, TAUGHT_MODEL } from '../model/selection/catalog.ts';
import { rememberChoice, rememberedChoice } from '../model/selection/choice.ts';
import { connect, connectIfReady } from '../model/selection/connect.ts';
import { suitsStrongerModel, thisHardware } from '../model/selection/hardware.ts';
import { defaultProfile } from '../model/selection/profiles.ts';
import { withProvider } from '../model/selection/resolve.ts';
import type { Session } from './front.ts';

/** About what the taught model gets right of the tasks that the exam is drawn from, by docs/measurements.md. */
const TAUGHT_SHARE = 0.6;
/** A key press that takes longer than this is not worth its better answers. */
const SLOWEST_MEDIAN_MS = 5000;

/** Why the model will not do, if it will not. */
async function shortcoming(model: Model, { front, settings }: Session): Promise<string | undefined> {
  const { takeExam, tasksOf } = await import('./exam/exam.ts');
  const tasks = tasksOf('short');
  front.notice(`Drift now tries it on ${tasks.length} tasks, to see whether it does well on this machine.`);
  const { right, total, not_run: notRun, median_ms: ms } = (await takeExam(model, tasks, settings, front)).score;
  const result = `It got ${right} of ${total - notRun} right, in ${duration(ms)} each`;
  if (ms > SLOWEST_MEDIAN_MS) return `${result}, which is too slow.`;
  // A model cannot pass on the few answers that could be run.
  if (right < TAUGHT_SHARE * Math.max(total - notRun, total / 2))
    return `${result}, and Drift's own model usually does better.`;
  front.notice(`${result}.`);
  return undefined;
}

/** It chooses nothing where the machine is too weak, a model is there already, or the user declines the download. */
async function chooseOnMerit(session: Session, dialog: SetupDialog): Promise<void> {
  const { settings, front } = session;
  const { provider, isDetected } = await withProvider(defaultProfile(settings), settings);
  if (!suitsStrongerModel(thisHardware(), provider)) return;
  const ready = await connectIfReady(settings, { ...front, notice: () => {} });
  // Where the stronger model is there and not chosen, its exam was cut short.
  if (ready && ready.name !== STRONGER_MODEL.name) return;
  isFirstTime('taught');
  if (!ready) front.notice(`This machine can run ${STRONGER_MODEL.title}, which is stronger than Drift's own model.`);
  const open = ({ name }: CatalogModel): Promise<Model> =>
    connect({ ...settings, provider: provider as typeof settings.provider, model: name }, dialog);
  let fault: string | undefined;
  try {
    const model = await open(STRONGER_MODEL);
    // Only after a failed download is the model worth naming again.
    isFirstTime('stronger');
    fault = await shortcoming(model, session);
  } catch (error) {
    if (!(error instanceof DriftError) || error.exitCode === EXIT.cancelled) throw error;
    // Without a terminal, the refusal says how to agree.
    if (error.exitCode === EXIT.refused)
      return front.interactive ? void isFirstTime('stronger') : Promise.reject(error);
    fault = errorMessage(error);
  }
  const { name } = fault ? TAUGHT_MODEL : STRONGER_MODEL;
  // This comes first, or a model that has failed would be picked whenever the next download does not happen.
  rememberChoice({ provider: isDetected ? provider : undefined, models: { [provider]: name } });
  if (fault) {
    const space = `\`drift models remove ${STRONGER_MODEL.name}\` frees any space that it took.`;
    front.notice(`${fault} Drift therefore uses its own model. ${space}`);
    await open(TAUGHT_MODEL);
  }
  front.notice(`Using ${name}. \`drift models\` changes that.`);
}

/** As `connect`, for a request that may be the first. */
export async function connectOrChoose(session: Session, dialog: SetupDialog = session.front): Promise<Model> {
  const { settings } = session;
  const isChosen =
    settings.model ||
    settings.profile ||
    settings.endpoint ||
    process.env.DRIFT_LOAN ||
    !thisHardware().accelerator ||
    Object.keys(rememberedChoice().models).length > 0;
  if (!isChosen) await chooseOnMerit(session, dialog);
  return connect(settings, dialog);
}
