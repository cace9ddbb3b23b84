// Secrets that are told by what stands before them: a name, an option, a header, a URL's user or a few words.
import { secrecyOf } from './names.ts';
import { looksRandom, type Span, valueSpan } from './span.ts';

const QUOTED = String.raw`\\"(?![\s,])[^"\n]{0,2000}\\"|"(?![\s,)])(?:[^"\\\n]|\\.){0,2000}"|'(?![\s,)])[^'\n]{0,2000}'`;
const BARE = String.raw`(?:\\[^"n\n]|[^\s\\"'\x60;&|<>])`;
/** One word of the shell. */
const WORD = `(?:${QUOTED}|${BARE}){1,4000}`;
const WORD_AT = new RegExp(WORD, 'y');
const PLAIN_AT = new RegExp(`${QUOTED}|(?:(?!,)${BARE})+`, 'y');
const REST_OF_LINE_AT = /[^\s"']+(?=\r?$)/my;

/** A name, and what parts it from its value. */
const LABEL =
  /(?<![\w.-])(-{0,2})([A-Za-z_][\w.-]{0,80})(?:\\?["']\]?)?([ \t]*(?::?=(?![=~])>?|:(?![:/]))[ \t]*|[ \t]+)/g;
const SETTER = /\b(?:config(?:ure)?|secrets?|env|variables?) (?:set|add|put) (?:-\S+ ){0,3}$/i;
/** A call, an index, a member, a type or another variable. */
const CODE =
  /^([[{(]|[\w.$!-]+[([]|[a-z_]\w*(\.[a-z_]+)+\W*$|[a-z]+(_[a-z]+)+\W*$|[a-z]+([A-Z][a-z]+)+\W*$|(str(ing)?|number|int|bool(ean)?|any|await|new|token|password)\W*$)/;
/** A file that holds the secret. Base64 has slashes too, but not these names. */
const PATH =
  /^(~|\.\.?|\/(home|Users|root|etc|run|var|tmp|opt|srv|mnt|usr|app|secrets?))\/[\w./-]*$|^[\w./-]+\.(pem|key|json|txt|env|ya?ml)$/;

/** The first group of each is the secret. */
const PHRASES: [hint: RegExp, pattern: string][] = [
  [/:\/\//, String.raw`://[^\s/:@"']{0,200}:(?!\d+[/?#])([^\s/"']{1,300})@`],
  [/:\/\//, String.raw`https?://((?=[a-z]*\d)[\w-]{20,300})@`],
  [/hook/, String.raw`(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{20,})`],
  [/authorization/i, String.raw`authorization\\?["']?: *\\?["']?(?:[a-z][\w-]{2,15} +|(?=[^\s"']*\d))([^\s"'\\]{4,})`],
  [/bearer|basic/i, String.raw`\b(?:Bearer|Basic) (?=[\w.~+/=-]*[\d=_-])([\w.~+/=-]{8,})`],
  [/cookie:/i, String.raw`cookie: *([\w.-]+=[^\n"'\\]+)`],
  [/identified|password/i, String.raw`\b(?:identified (?:with \w+ )?by|password) (${QUOTED})(?=[;"\\]| *$| [A-Z]{2})`],
  [/pass=|pw=/, String.raw`(?<![\w.-])(?:pass|pw)=["']?(?!\$|true\b|false\b)([^\s"'&;:]{4,})`],
  [/<pass/i, '<password>([^<\\n]+)</'],
  [/^machine | login /, String.raw`\blogin \S+\s+password (\S+)`],
  [/pass:/, String.raw`-(?:pass|passin|passout|password) ["']?pass:([^\s"']+)`],
  [
    / is /i,
    String.raw`\b(?:password|passphrase) is (${QUOTED}|(?!(?:wrong|correct|required|invalid|incorrect|missing|expired|empty)\b)\w{6,}(?=[.,]?$))`,
  ],
  [
    /pass|token|secret|key/i,
    String.raw`\b(?:password|passphrase|token|secret|key) (?:is |to )?(?=\S{0,99}\d)(?=\S{0,99}[a-z])(?!\S{0,99}[/.=]\w|ed25519|\d+[a-z]{1,4}\b)([^\s'"$-][^\s'",;]{4,})(?<![.?])`,
  ],
];

function lengthAt(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0].length ?? 0;
}

/** How much of the text from `start` on is the value of the name at `index`. */
function valueLength(text: string, index: number, start: number, isWord: boolean): number {
  const opener = text[index - 1] ?? '';
  // In `-e "NAME=a b"`, the quotes hold the value whole. In `sh -c "NAME=a make"`, they hold a command.
  if (isWord && /["']/.test(opener) && text[start - 2] !== opener && !/^\\?["']/.test(text.slice(start, start + 2))) {
    const holdsOneValue = /(-e|--env|export|set)[ =].$/.test(text.slice(Math.max(index - 9, 0), index));
    const end = new RegExp(String.raw`\\?${opener}|${holdsOneValue ? '\\n' : '[\\s;&]'}|$`);
    return text.slice(start, start + 2000).search(end);
  }
  // A line of a .env file may hold what the shell would take for an operator.
  const lineLength = isWord && /^\n?$/.test(opener) ? lengthAt(REST_OF_LINE_AT, text, start) : 0;
  const length = lineLength || lengthAt(isWord ? WORD_AT : PLAIN_AT, text, start);
  return /^[^(]*\)$/.test(text.slice(start, start + length)) ? length - 1 : length;
}

function valueAfter(
  text: string,
  { 0: label, 1: dashes, 2: name = '', 3: separator = '', index }: RegExpExecArray,
): Span[] {
  const isSpaced = separator.trim() === '';
  if (isSpaced && !dashes && !SETTER.test(text.slice(Math.max(index - 60, 0), index))) return [];
  const isVariable = !dashes && separator === '=' && /^[a-z]+_key$/.test(name);
  const secrecy = /^--?(pass|pwd)$|^-*_auth$/.test(dashes + name)
    ? 'certain'
    : secrecyOf(isVariable ? name.toUpperCase() : name);
  if (!secrecy) return [];
  const start = index + label.length;
  const isShell = isSpaced || (separator === '=' && (dashes !== '' || name === name.toUpperCase()));
  if (separator !== separator.trimEnd() && /^=/.test(separator)) return [];
  const end = start + valueLength(text, index, start, isShell);
  const value = text.slice(start, end);
  const isQuoted = /^\\?["']/.test(value);
  if (isSpaced && value.startsWith('-')) return [];
  if (!isShell && !isQuoted) {
    if (CODE.test(value) && (separator !== '=' || /[([]/.test(value))) return [];
    // "Unexpected token: end of input" is a sentence.
    if (separator.includes(':') && !/\d/.test(value) && /^ +[^\s#]/.test(text.slice(end, end + 9))) return [];
  }
  const [span] = valueSpan(text, start, end);
  if (!span) return [];
  const secret = text.slice(span[0], span[1]);
  const mayBeCode = !isShell && !/\d/.test(secret);
  // Parsers and models have tokens too, and no service issues one that is a plain word.
  const isCertain = secrecy === 'certain' && !(mayBeCode && !isQuoted && separator !== '=' && /token$/i.test(name));
  const isSecret = isCertain ? !PATH.test(secret) && !secret.startsWith('pass:') : looksRandom(secret);
  return isSecret ? [[span[0], span[1], mayBeCode && !isQuoted]] : [];
}

export function labelledSecretsIn(text: string): Span[] {
  const phrases = PHRASES.filter(([hint]) => hint.test(text)).flatMap(([, pattern]) =>
    [...text.matchAll(new RegExp(pattern, 'dgim'))].flatMap(({ indices }) =>
      valueSpan(text, ...(indices?.[1] ?? [0, 0])),
    ),
  );
  return phrases.concat([...text.matchAll(LABEL)].flatMap((label) => valueAfter(text, label)));
}
