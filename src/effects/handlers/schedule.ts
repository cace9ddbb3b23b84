import type { Call } from '../calls/call.ts';

/** A new table replaces the old one, unless the command has just listed that to add to it. */
export function crontab(call: Call): void {
  const keepsOld = call.collector.effects.programs
    .slice(-20)
    .some(({ program, args }) => program === call.program && args.includes('-l'));
  if (keepsOld) call.changes('system', 'changes scheduled jobs');
  else call.destroys('system', 'replaces every scheduled job. Safer: add to the output of `crontab -l`');
}
