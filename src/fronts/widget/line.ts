import { syntaxFault } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { isKnownProgram, subcommandsOf } from '../../programs/facts.ts';
import { findProgram } from '../../runner/probe.ts';

const ENGLISH =
  /(^|\s)(the|a|an|all|my|me|this|that|these|those|every|each|of|to|in|with|from|than|by|for|is|are|here|it|files|folders?)(\s|$)/i;

/** Whether the line is a command already, and not a request that starts with a program's name: "find big files". */
export function holdsCommand(line: string, { shellOptions }: World): boolean {
  const [first = '', ...rest] = line.trim().split(/\s+/);
  const runs = isKnownProgram(first) || findProgram(first) !== undefined || shellOptions?.aliases[first] !== undefined;
  const bare = line.replace(/'[^']*'|"[^"]*"/g, "''");
  if (!runs || syntaxFault(line) || ENGLISH.test(bare)) return false;
  return (
    /\s-+\w|[|<>$=]|&&|''/.test(bare) ||
    rest.every((word) => /[./*]/.test(word)) ||
    (rest.length <= 2 && subcommandsOf(first).includes(rest[0] ?? ''))
  );
}
