import type { Function as ShellFunction } from 'unbash';
import type { ShellName } from '../world.ts';
import type { Value } from './value.ts';

interface Pushed {
  folder: string | undefined;
  below: Pushed | undefined;
}

/** What a shell remembers between commands. */
export interface ShellState {
  dialect: ShellName;
  /** Undefined after a `cd` to a place that is not known. */
  cwd: string | undefined;
  /** `cwd` by the links that led there, which is what $PWD holds. */
  logical?: string | undefined;
  /** Where `cd -` leads. */
  previous?: string | undefined;
  /** Where `popd` leads. */
  pushed?: Pushed | undefined;
  /** `cwd` is the likeliest of several. */
  cwdUncertain?: boolean;
  /** A list is an array, or the positional parameters under the name `@`. */
  variables: Map<string, Value[]>;
  functions: Map<string, ShellFunction>;
  aliases: Map<string, string>;
  elsewhere?: string;
  /** A variable or an option has changed how words are split or globs are matched. */
  unusualExpansion?: boolean;
}

const LONGEST_FOLDER = 1024;

/** A folder this deep counts as unknown: following it would make every later step cost as much as its length. */
export function followable(folder: string | undefined): string | undefined {
  return folder !== undefined && folder.length <= LONGEST_FOLDER ? folder : undefined;
}

export function fork(state: ShellState, changes: Partial<ShellState> = {}): ShellState {
  const { variables, functions, aliases } = state;
  return {
    ...state,
    variables: new Map(variables),
    functions: new Map(functions),
    aliases: new Map(aliases),
    ...changes,
  };
}

/**
 * After code that may or may not have run: what differs from `before` keeps its new value, marked as uncertain.
 * Returns whether that casts doubt on anything that was certain before.
 */
export function markUncertain(state: ShellState, before: ShellState): boolean {
  let isNewlyUncertain = false;
  if (state.previous !== before.previous) state.previous = undefined;
  if (state.pushed !== before.pushed) state.pushed = undefined;
  if (state.cwd !== before.cwd || state.logical !== before.logical) {
    isNewlyUncertain = !before.cwdUncertain;
    state.cwdUncertain = true;
  }
  for (const [name, values] of state.variables) {
    const earlier = before.variables.get(name);
    if (earlier === values) continue;
    if (name !== '_' && earlier?.some((value) => !value.open)) isNewlyUncertain = true;
    state.variables.set(
      name,
      values.map((value) => ({ ...value, open: true })),
    );
  }
  return isNewlyUncertain;
}
