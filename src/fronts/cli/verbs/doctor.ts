import { homedir } from 'node:os';
import { version } from '../../../../package.json';
import { defaultSettings, loadSettings } from '../../../config/settings.ts';
import { attempt, EXIT, UNREACHABLE } from '../../../core/errors.ts';
import { redact } from '../../../secrets/redact.ts';
import { type CheckContext, checksFor, diagnose } from '../../../setup/doctor.ts';
import { Output } from '../../terminal/output.ts';
import { awaitKey } from '../../terminal/questions.ts';
import { terminalFront } from '../../terminal/terminal-front.ts';
import { jsonText, oneLine } from '../../terminal/text.ts';
import type { HandlerWithVerbs } from '../verb-table.ts';

export const doctor: HandlerWithVerbs = async (_operands, flags, verbs) => {
  const front = await terminalFront();
  const settings = attempt(['DriftError', ...UNREACHABLE], loadSettings) ?? defaultSettings();
  const asks = front.interactive && !flags.json;
  const context: CheckContext = {
    settings,
    verbs,
    reporter: { ...front, notice: () => {} },
    announce: flags.json ? () => {} : front.notice,
    awaitKey: asks ? (key) => awaitKey(new Output(process.stderr), key) : undefined,
  };
  const shareable = (text: string): string => redact(text, [settings.api_key]).replaceAll(`${homedir()}/`, '~/');
  const page = new Output(process.stdout);
  const marks = { ok: page.paint.green('ok  '), warn: page.paint.yellow('warn'), fail: page.paint.red('FAIL') };
  if (!flags.json) page.print([`  Drift ${version}`]);

  const checks = [];
  for (const [name, examine] of Object.entries(checksFor(settings))) {
    let found = await diagnose(examine, context);
    const fixed = Boolean(flags.fix && found.fix);
    if (fixed) {
      found.fix?.();
      found = await diagnose(examine, context);
    }
    const check = {
      name,
      status: found.status,
      detail: shareable(found.detail),
      mend: found.mend && shareable(found.mend),
      fixed,
    };
    checks.push(check);
    const text = [check.detail, fixed && '(fixed)', check.mend, found.fix && '`drift doctor --fix` does that.']
      .filter(Boolean)
      .join(' ');
    if (!flags.json)
      page.print(page.rows(oneLine(text), { label: `  ${marks[check.status]} ${name.padEnd(15)}`, indent: 22 }));
  }
  const works = checks.every(({ status }) => status !== 'fail');
  if (flags.json) process.stdout.write(jsonText({ version, ok: works, checks }));
  return works ? 0 : EXIT.failure;
};
