import { join } from 'node:path';
import { ensureDriftHome } from '../../../config/home.ts';
import { loadSettings } from '../../../config/settings.ts';
import { attempt, UNWRITABLE } from '../../../core/errors.ts';
import { makePrivateFolder } from '../../../core/files.ts';
import { keyNotesFolder } from '../../../setup/installation.ts';
import { completionScript } from '../../../setup/shell/completions.ts';
import { usersShell, widgetScript } from '../../../setup/shell/widget-script.ts';
import type { HandlerWithVerbs } from '../verb-table.ts';

export const init: HandlerWithVerbs = async ([named], _flags, verbs) => {
  attempt(UNWRITABLE, () => [ensureDriftHome(), makePrivateFolder(keyNotesFolder())]);
  const program = [process.execPath, join(__dirname, 'drift.cjs')];
  process.stdout.write(widgetScript(usersShell(named), { program, app: __dirname }, loadSettings(), verbs));
  return 0;
};

export const completion: HandlerWithVerbs = async ([named], _flags, verbs) => {
  process.stdout.write(completionScript(usersShell(named), verbs));
  return 0;
};
