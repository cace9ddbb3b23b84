// A widget's whole script: its settings, the file from shell/, and the completions.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { driftPath } from '../../config/home.ts';
import { SETTINGS, type Settings } from '../../config/schema.ts';
import { usageError } from '../../core/errors.ts';
import { commandLine, quote } from '../../effects/shell/quote.ts';
import type { ShellName } from '../../effects/world.ts';
import type { Grammar } from '../grammar.ts';
import { completionLoader, completionScript } from './completions.ts';
import { guardSettings } from './watch-script.ts';

export const SHELL_NAMES: readonly ShellName[] = ['zsh', 'bash', 'fish'];

export const NO_GUARD_IN_OLD_BASH =
  "Drift's guard is not available in bash before 4.4, so what you type here is not saved for undo.";

const source = (name: string): string => lean(readFileSync(join(__dirname, 'shell', name), 'utf8'));

export function usersShell(named: string | undefined): ShellName {
  const shell = SHELL_NAMES.find((name) => name === (named ?? basename(process.env.SHELL ?? '')));
  if (!shell)
    throw usageError(
      `Drift cannot be set up in your shell (SHELL is "${process.env.SHELL ?? ''}").`,
      'Name zsh, bash or fish after the verb.',
    );
  return shell;
}

/** How each line editor writes Ctrl or Alt with a key. */
const NOTATIONS = {
  zsh: {
    ctrl: (key: string): string => `^${key === 'space' ? '@' : key.toUpperCase()}`,
    alt: (key: string): string => `^[${key === 'space' ? ' ' : key}`,
  },
  bash: {
    ctrl: (key: string): string => `\\C-${key === 'space' ? '@' : key}`,
    alt: (key: string): string => `\\e${key === 'space' ? ' ' : key}`,
  },
  fish3: {
    ctrl: (key: string): string => (key === 'space' ? "'-k nul'" : `\\c${key}`),
    alt: (key: string): string => `\\e${key === 'space' ? '\\x20' : key}`,
  },
};

function keysIn(settings: Settings, write: (key: string) => string): string[] {
  const chosen = (['key', 'second_key'] as const).filter((name) => settings[name] !== 'none');
  return chosen.map((name) => (settings[name] === SETTINGS[name].fallback ? '' : '!') + write(settings[name]));
}

function spelled(notation: keyof typeof NOTATIONS): (key: string) => string {
  return (key) =>
    key
      .split(' ')
      .map((press) => {
        const [modifier, name] = press.split('-') as ['ctrl' | 'alt', string | undefined];
        return name === undefined ? press : NOTATIONS[notation][modifier](name);
      })
      .join('');
}

/** Comments and indentation cost a shell time at every start. */
const lean = (script: string): string => script.replace(/^[ \t]*(#.*\n|\n)?/gm, '');

/** `program` starts Drift, whose files are in `app`. An installation has `onPath`, a folder for the PATH, and `completionsIn`, for loading on demand. */
export function widgetScript(
  shell: ShellName,
  { program, app, onPath, completionsIn }: { program: string[]; app: string; onPath?: string; completionsIn?: string },
  settings: Settings,
  verbs: readonly Grammar[],
): string {
  const completions = completionsIn ? completionLoader(shell, completionsIn) : completionScript(shell, verbs);
  const guard = settings.guard ? `\n${guardSettings(shell, app, settings)}\n${source(`guard.${shell}`)}` : '';
  if (shell === 'fish') {
    return `set -g __drift_program ${commandLine(program)}
set -g __drift_home ${quote(driftPath())}
if string match -q '3.*' $version
    set -g __drift_keys ${keysIn(settings, spelled('fish3')).join(' ')}
else
    set -g __drift_keys ${keysIn(settings, (key) => key.replace(' ', ',')).join(' ')}
end
${onPath ? `contains -- ${quote(onPath)} $PATH; or set -gx PATH $PATH ${quote(onPath)}` : ''}
${completions}
${source('drift.fish')}${guard}`;
  }
  const header = `__drift_program=(${commandLine(program)})
__drift_home=${quote(driftPath())}
__drift_keys=(${commandLine(keysIn(settings, spelled(shell)))})
${onPath ? `case :$PATH: in *:${quote(onPath)}:*) ;; *) PATH=$PATH:${quote(onPath)} ;; esac` : ''}`;
  // The quotes keep the user's aliases out until `emulate` has turned them off, with their other options.
  if (shell === 'zsh')
    return `() { 'builtin' 'emulate' '-L' 'zsh' '+o' 'aliases'; 'builtin' 'eval' "$1"; } ${quote(`${header}\n${completions}\n${source('drift.zsh')}${guard}`)}\n`;
  return `${header}
# Only in bash, and only with a line editor.
if [ -n "\${BASH_VERSION-}" ] && [[ $- == *i* && (-o emacs || -o vi) ]]; then
${completions}
${source('common.bash')}
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && [ -z "\${DRIFT_OLD_BASH-}" ]; then
${source('drift.bash')}${guard}
else
${source('legacy.bash')}${settings.guard ? `builtin echo ${quote(NO_GUARD_IN_OLD_BASH)} >&2` : ''}
fi
fi
`;
}
