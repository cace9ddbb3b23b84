// What this machine's man pages say about a program and its flags.

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { findProgram } from '../runner/probe.ts';
import { type Paragraph, paragraphsOf } from './roff.ts';

const SECTIONS = ['1', '8', '1ssl', '1p', '6'];
const USUAL_FOLDERS = [
  '/usr/local/share/man',
  '/opt/homebrew/share/man',
  '/usr/share/man',
  '/Library/Developer/CommandLineTools/usr/share/man',
];

/** The flags in a term such as "-n, --lines=[-]NUM" or "--[no-]color". */
function flagsIn(term: string): string[] {
  const spelled = term.includes('[no-]') ? `${term.replaceAll('[no-]', '')} ${term.replaceAll('[no-]', 'no-')}` : term;
  return spelled.match(/(?<![\w=<-])--?[\w?@#][\w-]*/g) ?? [];
}

export class Manual {
  readonly name: string;
  private readonly source: string;
  private parsed: Paragraph[] | undefined;

  /** `source` is roff, unless the paragraphs are given. */
  constructor(name: string, source: string, paragraphs?: Paragraph[]) {
    this.name = name;
    this.source = source;
    this.parsed = paragraphs;
  }

  get paragraphs(): Paragraph[] {
    this.parsed ??= paragraphsOf(this.source);
    return this.parsed;
  }

  get summary(): string {
    const text = this.paragraphs
      .filter(({ section }) => section === 'NAME')
      .map((paragraph) => paragraph.text)
      .join(' ');
    return text.replace(/^.*?(^|\s)-\s+/, '');
  }

  /** The paragraphs that define a flag, the likeliest first. */
  definitions(name: string): Paragraph[] {
    // Capitals at the end of a long flag stand for any letters, as in find's -newerXY.
    const spells = (flag: string): boolean =>
      flag === name ||
      (/^-[a-z]{3,}[A-Z]+$/.test(flag) && flag.length === name.length && name.startsWith(flag.replace(/[A-Z]+$/, '')));
    const defining = this.paragraphs.filter(
      ({ term, section }) => /^(expr\w* )?[-+]/.test(term) && section !== 'SYNOPSIS' && flagsIn(term).some(spells),
    );
    const leads = ({ term }: Paragraph): boolean =>
      flagsIn(term.replace(/ (?<!, ).*/, ''))[0] === name || term.includes(`, ${name}`);
    return defining.sort((a, b) => Number(leads(b)) - Number(leads(a)));
  }

  flag(name: string): Paragraph | undefined {
    return this.definitions(name)[0];
  }

  /** Some pages tell of a subcommand's flags only in the running text under its name. */
  sentenceOn(flag: string, subcommand: string): Paragraph | undefined {
    const heading = this.word(subcommand);
    if (!heading) return undefined;
    const rest = this.paragraphs.slice(this.paragraphs.indexOf(heading));
    const end = rest.findIndex(({ term }, index) => index > 0 && term !== '');
    const sentences = rest.slice(0, end < 0 ? undefined : end).flatMap(({ text }) => text.split(/(?<=\.) (?=[A-Z])/));
    const text = sentences.find((sentence) => sentence.split(/[^\w-]+/).includes(flag));
    return text === undefined ? undefined : { term: flag, text, section: heading.section };
  }

  /** The paragraph that defines a subcommand, a builtin or an operator. */
  word(name: string): Paragraph | undefined {
    return this.paragraphs.find(
      ({ term, section }) =>
        section !== 'SYNOPSIS' && term.split(/, */).some((form) => form.split(/[ =[]/, 1)[0] === name),
    );
  }

  /** Whether the page's raw text has the flag in bold, which can be told without parsing it. */
  plainlyHas(flag: string): boolean {
    const spellings = [flag.replaceAll('-', '\\-'), flag];
    const marked = spellings.flatMap((spelled) => [
      `\\fB${spelled}\\f`,
      `\n.IP "${spelled} `,
      `\n.IP ${spelled}\n`,
      `\n.B ${spelled}\n`,
      `\n.BR ${spelled} `,
    ]);
    return marked.some((text) => this.source.includes(text));
  }

  /** Whether the flag stands anywhere on the page. */
  mentions(flag: string): boolean {
    const inText = /^[\w-]+$/.test(flag) ? new RegExp(`(?<![\\w-])${flag}(?![a-z-])`) : /^/;
    return this.flag(flag) !== undefined || this.paragraphs.some(({ term, text }) => inText.test(`${term} ${text}`));
  }
}

function pageFile(name: string, program: string): string | undefined {
  const path = findProgram(program);
  // A page beside the program belongs to that very version of it.
  const beside = [path, path && attempt(UNREACHABLE, () => realpathSync.native(path))].flatMap((file) =>
    file ? ['share/man', 'gnuman', 'man'].map((folder) => join(dirname(file), '..', folder)) : [],
  );
  const folders = new Set([
    ...(process.env.MANPATH ?? '').split(delimiter).filter(Boolean),
    ...beside,
    ...USUAL_FOLDERS,
  ]);
  for (const folder of [...folders].filter(existsSync)) {
    for (const section of SECTIONS) {
      const file = [`${name}.${section}.gz`, `${name}.${section}`]
        .map((page) => join(folder, `man${section[0]}`, page))
        .find(existsSync);
      if (file) return file;
    }
  }
  return undefined;
}

const manuals = new Map<string, Manual | undefined>();

/** The page called `name` among those that come with `program`. */
export function pageOf(program: string, name: string): Manual | undefined {
  if (!manuals.has(name)) {
    const file = /^[\w.+[-]+$/.test(name) ? pageFile(name, program) : undefined;
    const source =
      file &&
      attempt([...UNREACHABLE, 'EISDIR', 'Z_DATA_ERROR', 'Z_BUF_ERROR'], () =>
        (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).toString(),
      );
    const [, other] = /^\.so +(\S+)/m.exec(source && source.length < 300 ? source : '') ?? [];
    manuals.set(name, undefined);
    manuals.set(
      name,
      other ? manualFor(basename(other).replace(/\.\d.*/, '')) : source ? new Manual(name, source) : undefined,
    );
  }
  return manuals.get(name);
}

/** The page of `program`, or of one of its subcommands, as in git-log. */
export function manualFor(program: string, ...subcommands: string[]): Manual | undefined {
  return pageOf(program, [program, ...subcommands].join('-'));
}
