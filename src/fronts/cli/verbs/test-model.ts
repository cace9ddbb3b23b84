// `drift models test`.
import { EXIT } from '../../../core/errors.ts';
import { age, count, duration } from '../../../core/words.ts';
import { connect } from '../../../model/selection/connect.ts';
import { settingsFor } from '../../../model/selection/use.ts';
import { takeExam, tasksOf } from '../../../workflow/exam/exam.ts';
import { type Score, saveScore } from '../../../workflow/exam/scores.ts';
import { requireConsent, type Session } from '../../../workflow/front.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';

function table(scores: Score[]): string[] {
  const rows = [
    ['Model', 'Right', 'Wrong with no doubt', 'Median time', 'Tested'],
    ...scores.map((score) => [
      oneLine(`${score.profile ? `${score.profile}: ` : ''}${score.model} (${score.provider})`),
      `${score.right} of ${score.total}${score.not_run > 0 ? `, ${score.not_run} not run` : ''}`,
      `${score.wrong_without_doubt}`,
      duration(score.median_ms),
      oneLine(age(score.date)),
    ]),
  ];
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

/** Without a name, it is the model in use. */
export async function testModel(name: string, asJson: boolean, session: Session): Promise<void> {
  const { front } = session;
  const settings = name ? await settingsFor(name, session.settings) : session.settings;
  const model = await connect(settings, front, { remembers: false });
  const tasks = tasksOf('full');
  if (model.remoteHost) {
    const cost = `The test sends ${count(tasks.length, 'request')} or more to ${model.remoteHost}, which may cost money.`;
    front.notice(`${cost} They are about made-up folders, and hold nothing of yours.`);
    await requireConsent(session, 'Send them?', 'Nothing was sent');
  }
  // Leaving this way removes the scratch folders.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(EXIT.cancelled));
  const { score, answers } = await takeExam(model, tasks, settings, front);
  const others = saveScore(score);
  if (score.not_run > 0)
    front.notice(
      `There is no sandbox here, so Drift did not run ${count(score.not_run, 'answer')} that it could not prove to stay in the task's folder.`,
    );
  process.stdout.write(asJson ? jsonText({ ...score, others, answers }) : `${table([score, ...others]).join('\n')}\n`);
}
