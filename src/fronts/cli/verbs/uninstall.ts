import { AGENT_NAMES } from '../../../coding-agents/registry.ts';
import { driftPath } from '../../../config/home.ts';
import { errorCode, errorMessage } from '../../../core/errors.ts';
import { guardOf } from '../../../setup/agents/guard.ts';
import { isNpmCopy, removeData, removeProgram } from '../../../setup/installation.ts';
import { rcFiles, removeBlock } from '../../../setup/shell/rc-file.ts';
import { SHELL_NAMES } from '../../../setup/shell/widget-script.ts';
import { say } from '../../terminal/output.ts';
import { terminalFront } from '../../terminal/terminal-front.ts';
import type { VerbHandler } from '../verb-table.ts';

export const uninstall: VerbHandler = async (_operands, flags) => {
  // No settings are read: a broken config must not stand in the way of leaving.
  const front = await terminalFront();
  const question = `${driftPath()} holds the history, chats, undo copies and models. Your settings and the files that you wrote there stay in any case. Press y to uninstall Drift and delete the others, n to uninstall it and keep them, or Esc to do nothing. Delete them?`;
  const deletesData = !flags.keepData && (flags.yes === true || (front.interactive && (await front.confirm(question))));
  for (const file of (await Promise.all(SHELL_NAMES.map((shell) => rcFiles(shell)))).flat()) {
    try {
      removeBlock(file);
    } catch (error) {
      front.notice(
        `${file} cannot be changed (${errorCode(error)}). If it has Drift's block, that is harmless, and yours to remove.`,
      );
    }
  }
  for (const agent of AGENT_NAMES) {
    try {
      guardOf(agent).turnOff();
    } catch (error) {
      front.notice(`${errorMessage(error)} If it has Drift's hooks, those are harmless, and yours to remove.`);
    }
  }
  removeProgram();
  const kept = deletesData ? removeData() : [];
  say(`Drift is uninstalled. ${deletesData ? 'Its data is deleted.' : `Its data stays in ${driftPath()}.`}`);
  if (kept.length > 0) say(`Your own files stay in ${driftPath()}: ${kept.join(', ')}.`);
  front.notice('Terminals that are open now still have its key and its guard, until you close them.');
  if (isNpmCopy()) front.notice("npm's copy goes with `npm uninstall -g drift-cli`.");
  return 0;
};
