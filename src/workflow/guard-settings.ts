import type { Settings } from '../config/schema.ts';

/** A guarded command runs even in a dry run. */
export function forGuarding(settings: Settings): Settings {
  return { ...settings, dry_run: false };
}
