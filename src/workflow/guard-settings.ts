import type { Settings } from '../config/schema.ts';

/** A guarded command runs even in a dry run, and Drift keeps its own record of what its verbs change. */
export function forGuarding(settings: Settings): Settings {
  const { rules } = settings;
  return { ...settings, dry_run: false, rules: { ...rules, trust: [...(rules.trust ?? []), 'drift'] } };
}
