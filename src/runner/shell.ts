// One shell state across commands. Each command gets a bash of its own, which starts where the last one ended: so one
// can be killed, or given the terminal, and the state still stands.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { driftPath, ensureDriftHome } from '../config/home.ts';
import { makePrivateFolder, readText } from '../core/files.ts';
import { type Outcome, type RunOptions, runScript } from './run.ts';

export interface CarriedState {
  cwd: string;
  env: NodeJS.ProcessEnv;
  functions: string[];
  /** Shell text that defines the functions, and the variables that are not exported. */
  definitions: string;
}

/** Kept, these would make bash read a later command otherwise than the checker does. */
const NOT_CARRIED = [
  'HOME',
  'IFS',
  'CDPATH',
  'GLOBIGNORE',
  'BASH_ENV',
  'ENV',
  'POSIXLY_CORRECT',
  'SHELLOPTS',
  'BASHOPTS',
  'SHLVL',
  '_',
];

/**
 * The state is kept after the command, which may have set a trap of its own, and by a trap where it exits early. The files
 * can hold secrets, and a Drift that is killed cannot remove them. So they are emptied once read, and written only if it lives.
 */
const WRAPPER = `__drift_folder=$__DRIFT_FOLDER; unset __DRIFT_FOLDER; __drift_own=$'\\n'$(compgen -v)$'\\n'; \
__drift_keep() { { set +eux; } 2>/dev/null; builtin kill -0 $PPID 2>/dev/null || return 0; local __drift_name IFS=$'\\n'; \
for __drift_name in $(compgen -v); do case $__drift_name in __drift_*|BASH*|FUNCNAME|PIPESTATUS|${NOT_CARRIED.join('|')}) continue;; esac; \
[[ $__drift_own == *$'\\n'$__drift_name$'\\n'* ]] || builtin declare -p "$__drift_name"; done >| "$__drift_folder/definitions"; \
unset -f __drift_keep; builtin declare -f >> "$__drift_folder/definitions"; \
{ builtin printf '%s\\0' "$(builtin pwd -P)" "$(compgen -A function)"; \
for __drift_name in $(compgen -e); do builtin printf '%s=%s\\0' "$__drift_name" "\${!__drift_name}"; done; } >| "$__drift_folder/state"; }; \
. "$__drift_folder/definitions"; trap '[ "\${__drift_code-}" ] || (__drift_keep)' EXIT; \
__drift_command=$(< "$__drift_folder/command"); builtin : >| "$__drift_folder/command" >| "$__drift_folder/definitions"; eval "$__drift_command"; \
{ __drift_code=$?; set +x; } 2>/dev/null; (__drift_keep); exit $__drift_code`;

function stateIn(folder: string, before: CarriedState): CarriedState {
  const [cwd, functions = '', ...variables] = (readText(join(folder, 'state')) ?? '').split('\0');
  if (!cwd) return before;
  const exported = Object.fromEntries(variables.filter(Boolean).map((pair) => pair.split(/=(.*)/s, 2)));
  return {
    cwd,
    env: { ...exported, ...Object.fromEntries(NOT_CARRIED.map((name) => [name, before.env[name]])) },
    functions: functions.split('\n').filter(Boolean),
    definitions: readText(join(folder, 'definitions')) ?? '',
  };
}

export async function runWithState(
  command: string,
  before: CarriedState,
  options: RunOptions,
): Promise<Outcome & { state: CarriedState }> {
  ensureDriftHome();
  const folder = mkdtempSync(join(makePrivateFolder(driftPath('chats')), '.shell-'));
  try {
    writeFileSync(join(folder, 'definitions'), before.definitions);
    writeFileSync(join(folder, 'command'), command);
    const outcome = await runScript(WRAPPER, {
      ...options,
      cwd: before.cwd,
      env: { ...before.env, __DRIFT_FOLDER: folder },
    });
    return { ...outcome, state: stateIn(folder, before) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
