// Whether the name of a variable, an option, a header or a field says that its value is a secret.
import { names } from '../core/words.ts';

/** They count at the end of a longer word too, as in PGPASSWORD. */
const SECRET_ENDING =
  /(secrets?|token|passw(or)?ds?|passphrase|passcode|(api|access|secret|private|master|auth|license|account)key|credentials?|(ssh|db|store|key|require|smtp|admin|user|root)pass|masterauth)$/;
/** These have other meanings in code and prose, so they count only in longer names or in capitals. */
const SHORT_WORDS = new Set(names('pass pwd pw psk pat pin auth creds cookie salt webhook dsn'));
/** After a secret's name, these leave it one, as in SECRET_KEY_BASE and TOKEN_PROD. Others do not, as in TOKEN_FILE. */
const QUALIFIERS = new Set(
  names(`key value string base base64 b64 hex data hash plain text raw old new current next prod production live dev test
    staging stage local ci ro rw read write admin root v confirmation`),
);
/** Before `key`, these make it a credential in any case. */
const KEY_KINDS = new Set(
  names(
    'api access secret private master auth license account encryption signing app client subscription deploy shared',
  ),
);
/** Before `KEY` in a variable, these make it a lookup key or a public one. */
const OTHER_KEYS = new Set(
  names(`public pub publishable sort primary foreign partition range hash cache object s3 row index group lookup map unique
    idempotency routing message project issue hot meta prefix shortcut search storage translation state gpg`),
);
/** With one of these first, the name is that of a switch or a count. */
const SWITCHES = new Set(
  names('no ask use with skip show allow enable disable delete list export has is max min num next starting page'),
);

const partsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .map((part) => (part === 's3' || part.endsWith('64') ? part : part.replace(/\d+$/, '')))
    .filter(Boolean);

/** `certain`: any value is a secret. `possible`: one that looks random is. */
export function secrecyOf(name: string): 'certain' | 'possible' | undefined {
  if (!/secret|token|pass|key|cred|auth|pw|psk|pat|pin|cookie|salt|webhook|dsn|sig/i.test(name)) return undefined;
  const parts = partsOf(name);
  const isVariable = name === name.toUpperCase();
  const isSecretAt = (part: string, at: number): boolean => {
    const before = parts[at - 1];
    if (part === 'key')
      return before !== undefined && (KEY_KINDS.has(before) || (isVariable && !OTHER_KEYS.has(before)));
    if (part === 'pass' || part === 'pwd') return before !== undefined || name === 'PASS';
    return SECRET_ENDING.test(part) || (SHORT_WORDS.has(part) && (isVariable || part === 'psk'));
  };
  const at = parts.findLastIndex(isSecretAt);
  const isQualified = at >= 0 && parts.slice(at + 1).every((part) => QUALIFIERS.has(part));
  if (isQualified && !SWITCHES.has(parts[0] ?? '') && !/^((proxy|first|second|single|one)_?pass|nopasswd)$/i.test(name))
    return 'certain';
  const [last = '', before = ''] = parts.toReversed();
  if (OTHER_KEYS.has(before) || SWITCHES.has(parts[0] ?? '') || name === 'PWD') return undefined;
  return at >= 0 || SHORT_WORDS.has(last) || /^(key|sig|signature)$/.test(last) ? 'possible' : undefined;
}
