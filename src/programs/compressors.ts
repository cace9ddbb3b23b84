import { entryFor } from './facts.ts';

/** Whether it compresses files in place. Such a program refuses one that has a second hard link. */
export function refusesLinks(program: string): boolean {
  const rules = entryFor(program)?.form('GNU').rules ?? [];
  return rules.some(({ actions }) =>
    actions.some(({ verb, words: [code = ''] }) => verb === 'code' && code.endsWith('compress')),
  );
}
