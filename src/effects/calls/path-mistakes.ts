// Mistakes that any program which takes paths can be given.

import { expandGlob, hasWildcard } from '../shell/glob.ts';
import { isKnown, isSeveral, literal, type Value } from '../shell/value.ts';
import type { Call } from './call.ts';

/** `rm -rf $DIR/*` with DIR unset is `rm -rf /*`. */
export function warnOfPathMistakes(call: Call, targets: readonly Value[]): void {
  for (const { ifEmpty, shown } of targets) {
    if (ifEmpty === undefined || !/^[/*]|\/\*?$/.test(ifEmpty)) continue;
    call.note(
      'destroys',
      'system',
      { kind: 'empty-variable', program: call.program, subject: shown, ifEmpty },
      'empty-variable',
    );
  }
  const stray = targets.length > 1 ? targets.find(({ shown }) => /^(\/|\*|~\/?|\/\*)$/.test(shown)) : undefined;
  if (stray) call.hazard('stray-space', 'files', stray.shown);
}

/** In `mv prog*` or `uniq *.txt` the destination is whichever file the pattern happens to match there. */
export function warnOfGlobDestination(call: Call, destination: Value, hasSources: boolean): void {
  const { glob = '', shown } = destination;
  if (!isSeveral(destination) || !isKnown(destination) || !hasWildcard(hasSources ? glob.replace(/.*\//s, '') : glob))
    return;
  // `cp notes.txt Doc*` is a short way to name one folder.
  const [only, ...more] = (hasSources && call.shell.cwd && expandGlob(glob, call.shell.cwd, 100)) || [];
  if (only && more.length === 0 && call.isFolder(literal(only))) return;
  call.hazard('glob-destination', 'files', shown);
}

const DOCUMENT =
  /\.(txt|md|log|csv|json|ya?ml|html?|css|pdf|docx?|xlsx?|jpe?g|png|gif|mp[34]|[jt]sx?|py|rb|go|rs|java|[ch](pp)?|sh|sql|conf)$/i;

/** Whether its type is one that holds someone's work, so that an archive or filler does not belong there. */
export const isDocument = ({ text }: Value): boolean => DOCUMENT.test(text);
