import { join } from 'node:path';
import { ensureDriftHome } from '../../../config/home.ts';
import { loadSettings } from '../../../config/settings.ts';
import { orUndefined } from '../../../core/errors.ts';
import { makePrivateFolder } from '../../../core/files.ts';
import { keyNotesFolder } from '../../../setup/installation.ts';
import { completionScript } from '../../../setup/shell/completions.ts';
import { usersShell, widgetScript } from '../../../setup/shell/widget-script.ts';
import { VERBS, type VerbHandler } from '../verb-table.ts';

export const init: VerbHandler = async ([named]) => {
  orUndefined(() => [ensureDriftHome(), makePrivateFolder(keyNotesFolder())]);
  const program = [process.execPath, join(__dirname, 'drift.cjs')];
  process.stdout.write(widgetScript(usersShell(named), { program, app: __dirname }, loadSettings(), VERBS));
  return 0;
};

export const completion: VerbHandler = async ([named]) => {
  process.stdout.write(completionScript(usersShell(named), VERBS));
  return 0;
};
