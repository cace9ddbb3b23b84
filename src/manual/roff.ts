// Just enough roff to find what a manual says about each flag. Formatting a page with `man` takes up to a second.

export interface Paragraph {
  /** The term that it defines, such as "-r, --reverse". Empty for running text. */
  term: string;
  text: string;
  section: string;
}

const GLYPHS: Record<string, string> = {
  aq: "'",
  Aq: "'",
  dq: '"',
  lq: '"',
  rq: '"',
  oq: "'",
  cq: "'",
  em: ' - ',
  en: '-',
  hy: '-',
  mi: '-',
  ti: '~',
  ha: '^',
  rs: '\\',
  bu: '*',
  ga: '`',
  'L"': '"',
  'R"': '"',
};
const ESCAPE =
  /\\(?:["#].*|[fF](?:\(..|\[[^\]]*\]|.)|s[-+]?\d|[hvwXN]'[^']*'|m\[[^\]]*\]|\*?\((..)|\*?\[([^\]]*)\]|\*.|(.)|$)/g;
const STARTS_PARAGRAPH = /^(TP|TQ|IP|HP|PP|LP|P|SH|SS|It|Pp|Sh|Ss|El|Nd)$/;
const SILENT_MACRO =
  /^(Ar|Cm|Ic|Nm|Pa|Li|Ql|Dq|Sq|Em|Sy|Ev|Va|Dv|Xr|Op|Oo|Oc|Xo|Xc|No|Pq|Bq|Brq|Qq|Aq|Dl|Tn|Ux|Sx|Fn|Nd|It)$/;

function plain(line: string): string {
  return line.replace(
    ESCAPE,
    (_, short, long, char) =>
      GLYPHS[short ?? long] ??
      (char === undefined || /[&|^%:,/c)]/.test(char) ? '' : char === 'e' ? '\\' : /[~0]/.test(char) ? ' ' : char),
  );
}

function argumentsOf(text: string): string[] {
  return (text.match(/"(?:""|[^"])*"?|(?:\\ |\S)+/g) ?? []).map((word) =>
    word.startsWith('"') ? word.replace(/^"|"$/g, '') : word,
  );
}

/** A line of BSD's mdoc, where `Fl a` is "-a". */
function mdoc(words: string[]): string {
  let text = '';
  let glue = '';
  for (const word of words) {
    if (word === 'Fl') glue = glue.endsWith('-') ? `${glue}-` : ' -';
    else if (word === 'Ns') glue = '\0';
    else if (!SILENT_MACRO.test(word)) {
      text += (glue === '\0' || (!glue && /^[.,;:)]$/.test(word)) ? '' : glue || ' ') + word;
      glue = '';
    }
  }
  return text;
}

function lineText(macro: string | undefined, rest: string): string {
  if (macro === undefined) return rest;
  const words = argumentsOf(rest);
  if (/^(BR|BI|IB|IR|RB|RI)$/.test(macro)) return words.join('');
  if (/^(B|I|SM|SB|SH|SS|Sh|Ss)$/.test(macro)) return words.join(' ');
  if (macro === 'IP') return words[0] ?? '';
  return macro === 'Fl' || SILENT_MACRO.test(macro) ? mdoc([macro, ...words]) : '';
}

export function paragraphsOf(source: string): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph = { term: '', text: '', section: '' };
  let wantsTerm = false;
  for (const line of source
    .replace(/\\c\n\.?(?:[BI][RIB]?|R[BI]) /g, '')
    .replace(/^\.(de|ig)\b[\s\S]*?^\.\.$/gm, '')
    .split('\n')) {
    const [, macro, rest = line] = /^[.']\s*(\S*)\s*(.*)/.exec(line) ?? [];
    const text = plain(lineText(macro, rest)).trim();
    if (macro && STARTS_PARAGRAPH.test(macro)) {
      const isHeading = /^S[Hh]$/.test(macro);
      // Terms in a row share the text that follows the last.
      const shared = current.text === '' && /^(TP|TQ|IP|It)$/.test(macro) && current.term ? `${current.term}, ` : '';
      current = {
        term: shared + (/^(IP|It)$/.test(macro) ? text : ''),
        text: macro === 'Nd' ? `- ${text}` : '',
        section: isHeading ? text.toUpperCase() : current.section,
      };
      paragraphs.push(current);
      wantsTerm = /^(TP|TQ|HP)$/.test(macro);
    } else if (macro === 'RS' && !current.term && current.text.length < 200 && !current.text.endsWith(':')) {
      // Generated pages put the term in a paragraph, and indent its text.
      current.term = current.text;
      current.text = '';
    } else if (text && wantsTerm) {
      current.term += text;
      wantsTerm = false;
    } else if (text) current.text += (current.text && ' ') + text;
  }
  // Some pages list a flag as a bullet, with its text in the next paragraph.
  for (const [index, { term, text }] of paragraphs.entries()) {
    const next = paragraphs[index + 1];
    if (next && !next.term && /^\W*$/.test(term) && /^-.{0,60}:$/.test(text))
      next.term = text.slice(0, -1).replaceAll(' / ', ', ').replaceAll('/-', ', -');
  }
  return paragraphs.filter(({ text }) => text !== '');
}
