// A command that is just one call of Drift about its own records. Such a verb previews, asks and records by itself,
// so no run is opened around it.
import { readingOf } from '../programs/facts.ts';
import type { Effects } from './effects.ts';
import { quoteFor } from './shell/dialect.ts';
import { isKnown } from './shell/value.ts';
import type { World } from './world.ts';

const VERBS = ['history', 'diff', 'restore', 'undo', 'redo'] as const;
/** Consent is the user's to give, and never a model's. */
const CONSENT = /^(-y|--yes|-f|--force)$/;
const RUN_ID = /^[0-9a-f][0-9a-f-]{3,35}$/;

export interface RecordCall {
  verb: (typeof VERBS)[number];
  /** Each option with its value, without those that give consent. */
  options: [spelling: string, ...value: string[]][];
  operands: string[];
}

export function recordCallOf({ programs, files, consequences, leavesJobs }: Effects): RecordCall | undefined {
  const [call, ...others] = programs;
  if (call?.program !== 'drift' || others.length + files.length > 0 || leavesJobs) return undefined;
  const reading = call.isDirect && call.words.every(isKnown) ? readingOf(call) : undefined;
  const verb = VERBS.find((name) => name === call.args[0]);
  if (!reading || !verb || reading.does('launches') || consequences.some(({ severity }) => severity !== 'changes'))
    return undefined;
  const operands = reading.operands.map((index) => call.args[index] as string);
  // With other words, it is a request.
  if (verb !== 'restore' && operands.length > 0 && !RUN_ID.test(operands.join(' '))) return undefined;
  const options = reading.flags
    .filter(({ spelling }) => !CONSENT.test(spelling))
    .map(({ spelling, values }): RecordCall['options'][number] => [
      spelling,
      ...values.map((span) => reading.textOf(span)),
    ]);
  return { verb, options, operands };
}

/** What follows `drift`. `flags` are the user's own. */
export function argumentsOf({ verb, options, operands }: RecordCall, flags: readonly string[] = []): string[] {
  // Several names could be taken for a request.
  const needsDashes = verb === 'restore' && operands.some((path) => !/^[^-].*[./]/.test(path));
  return [verb, ...flags, ...options.flat(), ...(needsDashes ? ['--'] : []), ...operands];
}

/** As the user would type it in their shell. */
export function typedForm(call: RecordCall, { home, shell }: World): string {
  const plain = (word: string): string => (/^[\w./:-]+$/.test(word) ? word : quoteFor(word, shell));
  const typed = (word: string): string =>
    home !== '/' && word.startsWith(`${home}/`) ? `~/${plain(word.slice(home.length + 1))}` : plain(word);
  return ['drift', ...argumentsOf(call).map(typed)].join(' ');
}
