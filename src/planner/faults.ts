// Faults that keep a command from being offered at all.
import { QUOTED } from '../effects/shell/dialect.ts';
import { syntaxFault } from '../effects/shell/syntax.ts';
import { isProse, LIST_ITEM } from './reply.ts';

const STAND_IN_PATH =
  /\bpath\/to\b[\w/.-]*|\byour[_-](?:file|dir|folder|path|user|name|repo|branch|script|command|server|host)\w*/i;
const ANGLED = /(?<![<\w])<[a-z][\w .-]*\w>/gi;
const NAMES_A_THING = /file|name|path|dir|folder|url|your|branch|commit|host|port|pid|pattern|[ _]id\b/i;

function placeholderIn(command: string, request: string): string | undefined {
  const unquoted = command.replace(new RegExp(`<<.*|${QUOTED}`, 'gs'), '""');
  // In quotes, angle brackets are more often markup than a gap to fill.
  const angled = (command.match(ANGLED) ?? []).filter(
    (found) =>
      (unquoted.includes(found) && !/\.\w+ ?>$/.test(found)) || (NAMES_A_THING.test(found) && !command.includes('</')),
  );
  return [STAND_IN_PATH.exec(command)?.[0], ...angled].find((found) => found && !request.includes(found));
}

/** Completes "The reply …". */
export function fatalFault(command: string, request: string): string | undefined {
  const placeholder = placeholderIn(command, request);
  if (placeholder) return `has the placeholder ${placeholder} where a real name belongs`;
  const lines = command.replace(new RegExp(`<<.*|${QUOTED}`, 'gs'), '""').split(/(?<!\\)\n/);
  if (lines.some((line) => LIST_ITEM.test(line.trim()))) return 'is a list of steps in words, not a command';
  const syntax = syntaxFault(command);
  if (syntax) return `is not valid shell syntax: ${syntax}`;
  return /^[A-Z]/.test(command) && isProse(command, false) ? 'is prose, not a command' : undefined;
}
