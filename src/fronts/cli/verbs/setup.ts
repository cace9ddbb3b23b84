import { isAgentName } from '../../../coding-agents/registry.ts';
import { writeSetting } from '../../../config/edit.ts';
import { DriftError, errorSentence } from '../../../core/errors.ts';
import { capitalised } from '../../../core/words.ts';
import { guardOf } from '../../../setup/agents/guard.ts';
import { guardStates } from '../../../setup/guard-status.ts';
import { install, scriptPath } from '../../../setup/installation.ts';
import { addBlock, rcFiles, sourcingLine } from '../../../setup/shell/rc-file.ts';
import { usersShell } from '../../../setup/shell/widget-script.ts';
import { setUpModel } from '../../../workflow/stronger.ts';
import { say } from '../../terminal/output.ts';
import { openSession } from '../session.ts';
import type { HandlerWithVerbs } from '../verb-table.ts';

export const setup: HandlerWithVerbs = async ([named], flags, verbs) => {
  const session = await openSession({ ...flags, model: undefined });
  const { front, settings } = session;
  if (flags.key) writeSetting('key', settings.key);
  install(settings, verbs);
  for (const { runner, state } of guardStates(settings)) {
    try {
      if (isAgentName(runner) && state === 'stale') guardOf(runner).turnOn();
    } catch (error) {
      front.notice(`The guard for ${runner} is out of date. ${errorSentence(error)}`);
    }
  }
  const shell = usersShell(named);
  const [rcFile = ''] = await rcFiles(shell);
  addBlock(rcFile, sourcingLine(shell, scriptPath(shell)));
  say(`Drift is installed for ${shell}, through ${rcFile}.`);
  try {
    if (flags.model !== false) await setUpModel(session);
  } catch (error) {
    if (!(error instanceof DriftError)) throw error;
    front.notice(`No model is set up yet; your first request will offer one. (${error.message})`);
  }
  const keys = [settings.key, settings.second_key]
    .filter((key) => key !== 'none')
    .map((key) => key.replace(/\w+/g, capitalised).replaceAll('-', '+'))
    .join(' or ');
  if (!settings.guard) say('`drift guard on` gives undo to the commands that you type yourself, such as rm.');
  say(`Open a new terminal, type what you want, and press ${keys}.`);
  return 0;
};
