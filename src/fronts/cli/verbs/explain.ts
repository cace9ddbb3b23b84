import { DriftError, usageError } from '../../../core/errors.ts';
import { planOf } from '../../../core/plan.ts';
import { commandLine } from '../../../effects/shell/quote.ts';
import { syntaxFault } from '../../../effects/shell/syntax.ts';
import { type Explained, explainCommand } from '../../../workflow/explain/explain.ts';
import type { Session } from '../../../workflow/front.ts';
import { assess } from '../../../workflow/proposal.ts';
import { AnswerStream } from '../../terminal/answer-stream.ts';
import { Output } from '../../terminal/output.ts';
import { jsonText, visible } from '../../terminal/text.ts';
import { explanationRows } from '../../terminal/views/explain.ts';
import { commandRows, verdictRows } from '../../terminal/views/plan.ts';
import { verdictJson } from '../../wording/reasons.ts';
import { openSession } from '../session.ts';
import type { VerbHandler } from '../verb-table.ts';

async function summarise(command: string, pieces: Explained[], { settings, front }: Session): Promise<void> {
  const model = await (await import('../../../model/selection/connect.ts')).connectIfReady(settings, front);
  const lines = pieces
    .filter(({ found, meaning }) => found && meaning)
    .map(({ text, meaning }) => `${text}: ${meaning}`);
  if (!model) return;
  const summary = new AnswerStream(visible, `\n${model.name} says: `);
  const { text } = await model.chat({
    messages: [
      {
        role: 'system',
        content:
          'Say in one or two plain sentences what the shell command does. Rely only on the lines from its manuals.',
      },
      { role: 'user', content: `${lines.join('\n').slice(0, 3000)}\n\nCommand: ${command.slice(0, 2000)}` },
    ],
    maxTokens: 100,
    temperature: settings.temperature,
    topP: settings.top_p,
    onText: summary.take,
  });
  summary.end(text);
}

export const explain: VerbHandler = async (words, flags) => {
  const command = words.length === 1 ? words.join('') : commandLine(words);
  const fault = syntaxFault(command);
  if (fault)
    throw usageError(`That is no command: ${fault}.`, "Put a whole line in quotes: drift explain 'ls -l | wc'");
  const session = await openSession(flags);
  const [pieces, proposal] = [await explainCommand(command), assess(command, planOf(command), session)];
  if (flags.json) {
    process.stdout.write(jsonText({ pieces, verdict: verdictJson(proposal.verdict) }));
    return 0;
  }
  const page = new Output(process.stdout);
  page.print([
    ...commandRows(page, command),
    '',
    ...explanationRows(page, pieces),
    '',
    ...verdictRows(page, proposal.verdict),
  ]);
  if (!proposal.verdict.readOnly && proposal.verdict.risk !== 'blocked') {
    const preview = (await import('../../../workflow/impact.ts')).previewByReading(proposal, session);
    if (preview) page.print((await import('../../terminal/views/impact.ts')).previewRows(page, preview, session.world));
  }
  if (flags.summary === false) return 0;
  await summarise(command, pieces, session).catch((error: unknown) => {
    if (!(error instanceof DriftError)) throw error;
    session.front.notice(`There is no summary: ${error.message}`);
  });
  return 0;
};
