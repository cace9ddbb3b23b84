export const REDACTED = '[redacted]';

export const SECRET_WORDS =
  'secret|token|passw(?:or)?d|passphrase|api[_-]?key|access[_-]?key|private[_-]?key|credential';
const SECRET_NAME = String.raw`[\w.-]{0,40}(?:${SECRET_WORDS})s?(?:[_.-][\w.-]{0,30})?`;
const VALUE = String.raw`(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"',;&]+)`;

/** In each pattern the first group is kept and the rest is the secret. */
const PATTERNS: RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
  /(\b(?:Bearer|Basic) )(?=[\w.~+/=-]*[\d=_-])[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/g,
  new RegExp(String.raw`(\b${SECRET_NAME}["']?[ \t]*[=:][ \t]*)(?!["']?\$)${VALUE}`, 'gi'),
  new RegExp(`(--${SECRET_NAME} )(?!["']?[$-])${VALUE}`, 'gi'),
  /(\b(?:mysql\w*|mariadb)\b[^\n|;]{0,200}? -p|\bsshpass -p ?|\bcurl\b[^\n|;]{0,200}? (?:-u|--user) ?[\w.@-]+:|\b(?:password|passphrase|token|secret|key) (?:is )?(?=\S*\d)(?=\S*[a-z])(?!\S*[/.]\w))[^\s'"$][^\s'"]{3,}/gi,
  /()\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})/g,
  /()\b(?:xox[abprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|hf_\w{20,}|npm_\w{30,})/g,
  /()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
];

export function replaceSecrets(text: string, standIn: (secret: string) => string): string {
  const replace = (found: string, kept: string): string => {
    const [, open = '', secret = '', close = ''] = /^(["']?)(.*?)(\1)$/s.exec(found.slice(kept.length)) ?? [];
    return /^(\[redacted\]|HIDDEN_\d+_)$/.test(secret) ? found : kept + open + standIn(secret) + close;
  };
  return PATTERNS.reduce((clean, pattern) => clean.replace(pattern, replace), text);
}

/** Removes what looks like a credential, and each of the `known` secrets wherever it stands. */
export function redact(text: string, known: readonly (string | undefined)[] = []): string {
  const rest = known.reduce(
    (clean: string, secret) => (secret && secret.length > 3 ? clean.replaceAll(secret, REDACTED) : clean),
    text,
  );
  return replaceSecrets(rest, () => REDACTED);
}
