import { attempt, DriftError } from '../../core/errors.ts';

export interface Endpoint {
  /** Without credentials or a final slash, so it is safe to show and to store. */
  url: string;
  host: string;
  local: boolean;
  headers: Record<string, string>;
  secrets: string[];
  /** What to say when its key is refused, if that does not come from DRIFT_API_KEY. */
  hintForKey?: string | undefined;
}

const OLLAMA_PORT = 11434;

export function isLoopback(hostname: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Reads an address as Ollama's server does, which is not how its npm client reads one. */
export function parseEndpoint(address: string, apiKey: string = ''): Endpoint {
  const text = address.trim().replace(/^["']|["']$/g, '');
  const [, scheme, credentials = '', authority = '', path = ''] = /^(\w+:\/\/)?([^/]*@)?([^/]*)(.*)$/s.exec(text) ?? [];
  let host = /^[^[]*:.*:/.test(authority) ? `[${authority}]` : authority.replace(/^(?=:|$)/, '127.0.0.1');
  let protocol = scheme ?? 'http://';
  if (!scheme && host === 'ollama.com') protocol = 'https://';
  else if (!scheme && !/:\d+$/.test(host)) host += `:${OLLAMA_PORT}`;

  const whole = protocol + credentials + host + path;
  const url = !/^\d+$/.test(authority) && URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new DriftError(
      `"${text.replace(/[^/]*@/, '')}" is not a server address.`,
      'Write it like localhost:11434 or https://example.com/v1.',
    );
  }
  // These are addresses to listen on, not to dial.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';

  const decoded = (part: string): string => attempt(['URIError'], () => decodeURIComponent(part)) ?? part;
  const basic = url.username && Buffer.from(`${decoded(url.username)}:${decoded(url.password)}`).toString('base64');
  const authorization = basic ? `Basic ${basic}` : apiKey && `Bearer ${apiKey.trim()}`;
  return {
    url: url.origin + url.pathname.replace(/\/+$/, ''),
    host: url.host,
    local: isLoopback(url.hostname),
    headers: authorization ? { authorization } : {},
    secrets: [apiKey.trim(), decoded(url.password), basic].filter(Boolean),
  };
}
