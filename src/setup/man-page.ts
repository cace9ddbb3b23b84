import { description, version } from '../../package.json';
import { SETTINGS, type Setting } from '../config/schema.ts';
import { capitalised } from '../core/words.ts';
import type { Grammar } from './grammar.ts';

const roff = (text: string): string =>
  text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll('…', '...').replace(/^[.']/, '\\&$&');
const entry = (term: string, meaning: string): string => `.TP\n\\fB${roff(term)}\\fR\n${roff(capitalised(meaning))}.`;

export function manPage(verbs: readonly Grammar[]): string {
  const sections = verbs
    .filter(({ hidden }) => !hidden)
    .flatMap(({ name, usage, about, flags }) => [
      `.SS ${roff(`drift ${name}${flags.length > 0 ? ' [options]' : ''} ${usage}`.trim())}`,
      `${roff(capitalised(about))}.`,
      ...flags.map((flag) => entry(flag.flags, flag.about)),
    ]);
  const settings = Object.entries<Setting<unknown>>(SETTINGS).map(([key, { env, about, fallback }]) =>
    entry(
      env ? `${key}, ${env}` : key,
      fallback === undefined ? about : `${about}. Default: ${JSON.stringify(fallback)}`,
    ),
  );
  return `${[
    `.TH DRIFT 1 "" "drift ${version}"`,
    `.SH NAME\ndrift \\- ${description}`,
    '.SH SYNOPSIS\n\\fBdrift\\fR [options] REQUEST...\n.br\n\\fBdrift\\fR VERB [options]',
    '.br\n\\fBdrift\\fR \\-\\-host NAME ...',
    ".PP\nA request takes the options of suggest. \\-\\-host runs the Drift of another machine over ssh, with this machine's model.",
    '.SH VERBS',
    ...sections,
    '.SH SETTINGS\nA flag comes first, then the environment, then ~/.drift/config.json. DRIFT_HOME moves that folder.',
    ...settings,
    '.SH EXIT STATUS\nWhere a command ran, its own. Otherwise 0 is success, 1 a failure, 2 wrong usage, 3 blocked or not confirmed, and 130 cancelled.',
  ].join('\n')}\n`;
}
