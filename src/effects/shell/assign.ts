import type { Call } from '../calls/call.ts';
import type { Value } from './value.ts';

/** Variables that decide which code a program loads or runs, or where it writes. */
const AFFECTS_PROGRAMS =
  /PATH$|^path$|^(LD|DYLD|GIT|BASH|NODE|XDG|SSH|npm)_|PAGER|EDITOR|VISUAL|BROWSER|OPT(ION)?S?$|CONFIG|COMMAND|ASKPASS|LOGFILE|^(LESS|MAN|PERL|PYTHON|RUBY|RUST|CARGO|YARN|PIP_|SHELL|GROFF|MAGICK|PSQL|GNUPG|GO[A-Z])|^(ENV|PS\d|TAPE|GZIP|UNZIP|HOME|ZDOTDIR|CURL_HOME|WGETRC|POSIXLY_CORRECT)$/;

export const affectsPrograms = (name: string): boolean => AFFECTS_PROGRAMS.test(name);

/** bash runs the substitution in such a value when it uses the value as a number or as a name. */
export function hidesSubscriptCode({ text }: Value): boolean {
  return text.includes('[') && /\$\(|`/.test(text);
}

export function assign(call: Call, name: string, values: Value[]): void {
  call.shell.variables.set(name, values);
  call.collector.expose({ kind: 'shell-state' });
  if (name === 'IFS' || name === 'GLOBIGNORE') call.shell.unusualExpansion = true;
  if (values.some(hidesSubscriptCode)) call.collector.unknown({ kind: 'code-in-value', subject: name });
  if (affectsPrograms(name) && !(/PAGER$/.test(name) && /^(cat|less)?$/.test(values[0]?.text ?? ''))) {
    call.collector.unknown({ kind: 'risky-variable', subject: name });
  }
}
