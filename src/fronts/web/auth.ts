// Who may talk to the server. The page can run commands, so every route and the socket pass through here.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const newSecret = (): string => randomBytes(24).toString('hex');

function isSame(given: string | null | undefined, secret: string | undefined): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(secret ?? '')];
  return b.length > 0 && a.length === b.length && timingSafeEqual(a, b);
}

export class Auth {
  readonly address: string;
  private readonly port: number;
  private readonly cookie = newSecret();
  private token: string | undefined = newSecret();

  constructor(port: number) {
    this.port = port;
    this.address = `http://127.0.0.1:${port}/?token=${this.token}`;
  }

  /** Throws unless the request is the page's own. For the one that brings the token, returns the cookie to set. */
  admit({ headers, method, url = '' }: IncomingMessage): string | undefined {
    const { host = '', origin, cookie = '' } = headers;
    // A name that resolves to this machine is how another site would get in.
    if (![`127.0.0.1:${this.port}`, `localhost:${this.port}`].includes(host))
      throw new HttpError(403, 'That is not the address of this page.');
    const acts = method !== 'GET' || headers.upgrade !== undefined;
    const isEmbedded = /-site$/.test(String(headers['sec-fetch-site'])) && headers['sec-fetch-dest'] !== 'document';
    if (((acts || origin !== undefined) && origin !== `http://${host}`) || isEmbedded)
      throw new HttpError(403, 'Only the page itself may ask.');
    // Browsers do not keep cookies apart by port.
    const name = `drift-${this.port}`;
    if (!acts && isSame(/^\/\?token=(\w+)$/.exec(url)?.[1], this.token)) {
      this.token = undefined;
      return `${name}=${this.cookie}; HttpOnly; SameSite=Strict; Path=/`;
    }
    if (cookie.split(/; */).some((pair) => isSame(pair, `${name}=${this.cookie}`))) return undefined;
    throw new HttpError(401, 'The address that `drift web` prints works once. Start it again for a new one.');
  }
}
