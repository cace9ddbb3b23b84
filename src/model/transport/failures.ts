// The one set of errors for every engine.
import { DriftError, errorCode, errorMessage } from '../../core/errors.ts';
import { clipped } from '../../core/words.ts';
import { redact } from '../../secrets/redact.ts';
import { parsedJson } from './http.ts';

export type FailureKind = 'unreachable' | 'auth' | 'missing' | 'busy' | 'too-long' | 'silent' | 'endless' | 'server';

export class ModelError extends DriftError {
  readonly kind: FailureKind;
  /** The start of a refusal as the server gave it. It is never shown. */
  said = '';
  status = 0;

  constructor(kind: FailureKind, message: string, hint: string) {
    super(message, hint);
    this.kind = kind;
  }
}

/** A model server, with the mends that are particular to it. */
export interface Server {
  label: string;
  url: string;
  local: boolean;
  /** Whether the same request may succeed soon after a refusal with this status. */
  isTransient(status: number): boolean;
  headers: Record<string, string>;
  secrets: string[];
  socketPath?: string;
  hintForUnreachable: string;
  hintForMissing: string;
  hintForKey?: string | undefined;
}

interface ErrorBody {
  error?: { message?: unknown; metadata?: { raw?: unknown } };
  message?: unknown;
  detail?: unknown;
}

function messageIn(body: string): unknown {
  const [parsed] = [parsedJson<ErrorBody | ErrorBody[]>(body)].flat();
  if (!parsed) return body;
  // OpenRouter says only that a provider failed, and passes that one's own error on.
  const raw = parsed.error?.metadata?.raw;
  const inner = raw ? messageIn(typeof raw === 'string' ? raw : JSON.stringify(raw)) : undefined;
  const outer = parsed.error?.message ?? parsed.error ?? parsed.message ?? parsed.detail;
  return typeof inner === 'string' && !inner.startsWith('<') ? inner : outer;
}

/** The server's own words from an error body of any usual shape. An HTML page has none worth showing. */
export function complaintIn(body: string, server: Server): string {
  const said = messageIn(body);
  if (typeof said !== 'string' || said.trimStart().startsWith('<')) return '';
  return clipped(redact(said.slice(0, 4000), server.secrets).replace(/\s+/g, ' ').trim().replace(/\.$/, ''), 200);
}

export function refusal(server: Server, status: number, body: string): ModelError {
  return Object.assign(refusalOfKind(server, status, body), { said: body.slice(0, 4000), status });
}

function refusalOfKind(server: Server, status: number, body: string): ModelError {
  const complaint = complaintIn(body, server);
  const cause = `(HTTP ${status}${complaint && `: ${complaint}`})`;
  const { label } = server;
  if (status === 401 && body.includes('"signin_url"'))
    return new ModelError('auth', `${label} is not signed in to Ollama's cloud.`, 'Run `ollama signin`.');
  if (status === 401 || status === 403) {
    const mend = server.hintForKey ?? 'Set DRIFT_API_KEY to a valid key.';
    return new ModelError('auth', `${label} refused the credentials ${cause}.`, mend);
  }
  if (status === 402 || body.includes('insufficient_quota'))
    return new ModelError('auth', `${label} wants payment ${cause}.`, 'Add credit to the account.');
  if (status === 404) return new ModelError('missing', `${label} has no such model ${cause}.`, server.hintForMissing);
  if ([408, 429, 503, 529].includes(status)) {
    const trouble = status === 429 ? 'is limiting the rate of requests' : 'is busy or unavailable';
    return new ModelError('busy', `${label} ${trouble} ${cause}.`, 'Wait a little and try again.');
  }
  if (status === 413 || /context.(size|length|window)|too long/i.test(body)) {
    return new ModelError(
      'too-long',
      `The request is too long for the model ${cause}.`,
      'Shorten it, or pipe in less.',
    );
  }
  if (status >= 500 && !server.local)
    return new ModelError('server', `${label} failed ${cause}.`, "The fault is the server's, so try again later.");
  if (status === 502 || status === 504) {
    return new ModelError(
      'server',
      `A proxy in front of ${label} could not reach it ${cause}.`,
      server.hintForUnreachable,
    );
  }
  return new ModelError(
    'server',
    `${label} failed ${cause}.`,
    'Check DRIFT_ENDPOINT and the server log, then try again.',
  );
}

export function brokeDown(server: Server, complaint: string): ModelError {
  return new ModelError(
    'server',
    `${server.label} failed while answering (${complaint}).`,
    'Try again, or try another model.',
  );
}

export function notUnderstood(server: Server): ModelError {
  return new ModelError(
    'missing',
    `${server.label} does not answer like a model server.`,
    'Check DRIFT_ENDPOINT and DRIFT_PROVIDER.',
  );
}

export function networkCause(error: unknown): string {
  const code = errorCode(error) ?? '';
  if (/CERT|SELF_SIGNED|VERIFY/.test(code)) return 'its certificate is not trusted; NODE_EXTRA_CA_CERTS can add one';
  const causes: Record<string, string> = {
    ECONNREFUSED: 'connection refused',
    ECONNRESET: 'the connection broke',
    ENOTFOUND: 'unknown host',
    EAI_AGAIN: 'the name lookup failed',
    ETIMEDOUT: 'no answer in time',
  };
  return causes[code] ?? redact(errorMessage(error)).split('\n', 1).join('');
}

export function unreachable(server: Server, error: unknown): ModelError {
  return new ModelError(
    'unreachable',
    `Cannot reach ${server.label} (${networkCause(error)}).`,
    server.hintForUnreachable,
  );
}

/** For `catch` on a look-up that Drift can do without. A fault of Drift's own is still thrown. */
export function ifServerFails<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof DriftError || error instanceof SyntaxError || errorCode(error)) return fallback;
    throw error;
  };
}
