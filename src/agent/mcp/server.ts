// One MCP server: its connection and its tools. Whatever goes wrong with it costs one line.
import { pathToFileURL } from 'node:url';
import {
  type CallToolResult,
  Client,
  type Tool as ListedTool,
  ProtocolError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { version } from '../../../package.json';
import { DriftError, errorCode, errorMessage, errorSentence } from '../../core/errors.ts';
import { clipped, count } from '../../core/words.ts';
import { redact } from '../../secrets/redact.ts';
import { type ServerEntry, serverEntry } from './config.ts';
import { httpTransport, PipeTransport } from './transports.ts';

/** `npx` may have to download it first. */
const START_MS = 120_000;
/** A call that reports progress may go on for this long. */
const LONGEST_CALL_MS = 1_800_000;

function causeOf(error: unknown): string {
  if (error instanceof DriftError) return errorSentence(error);
  if (errorCode(error) === SdkErrorCode.RequestTimeout) return 'It did not answer.';
  const code = errorCode((error as Error).cause);
  const text = code ? `It cannot be reached (${code})` : clipped(redact(errorMessage(error)).replace(/\s+/g, ' '), 200);
  return text.replace(/\.?$/, '.');
}

export class McpConnection {
  readonly name: string;
  /** Its entry as text, to tell when that has changed. */
  readonly written: string;
  /** Settles when it is ready, or has failed. */
  readonly started: Promise<void>;
  tools: ListedTool[] = [];
  state: 'starting' | 'ready' | 'lost' = 'starting';
  /** Why it is lost. */
  cause = '';
  private readonly onLoss: (server: McpConnection) => void;
  private entry: ServerEntry | undefined;
  private client: Client | undefined;

  constructor(name: string, written: unknown, root: string, onLoss: (server: McpConnection) => void) {
    this.name = name;
    this.written = JSON.stringify(written);
    this.onLoss = onLoss;
    this.started = this.start(written, root).catch((error: unknown) => this.lose(causeOf(error)));
  }

  /** The other machine that its calls go to, or that it says they do. */
  get host(): string | undefined {
    return this.entry && 'url' in this.entry ? this.entry.url.host : undefined;
  }

  private async start(written: unknown, root: string): Promise<void> {
    const entry = serverEntry(written);
    this.entry = entry;
    // Asking a server for its revision means starting it twice, so that is done only for one that refuses the older.
    const client = await this.connect(entry, root, 'legacy').catch((error: unknown) => {
      const isRefusal = error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
      if (!isRefusal || this.state === 'lost') throw error;
      return this.connect(entry, root, 'auto');
    });
    if (client.getServerCapabilities()?.tools)
      this.tools = (await client.listTools(undefined, { timeout: START_MS })).tools;
    if (this.state === 'starting') this.state = 'ready';
  }

  private async connect(entry: ServerEntry, root: string, mode: 'legacy' | 'auto'): Promise<Client> {
    const onChanged = (_error: unknown, tools: ListedTool[] | null): void => {
      this.tools = tools ?? this.tools;
    };
    void this.client?.close();
    const client = new Client(
      { name: 'drift', version },
      { capabilities: { roots: {} }, versionNegotiation: { mode }, listChanged: { tools: { onChanged } } },
    );
    client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
    this.client = client;
    const onLoss = (cause: string): void => this.lose(cause);
    await client.connect('url' in entry ? httpTransport(entry, onLoss) : new PipeTransport(entry, root, onLoss), {
      timeout: START_MS,
    });
    return client;
  }

  private lose(cause: string): void {
    if (this.state === 'lost') return;
    this.cause = cause;
    this.close();
    this.onLoss(this);
  }

  close(): void {
    this.state = 'lost';
    this.client?.close().catch(() => {});
  }

  async call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const timeout = this.entry?.timeoutMs ?? 0;
    const options = {
      signal,
      timeout,
      onprogress: () => {},
      resetTimeoutOnProgress: true,
      maxTotalTimeout: Math.max(timeout, LONGEST_CALL_MS),
    };
    try {
      return await (this.client as Client).callTool({ name, arguments: input }, options);
    } catch (error) {
      if (signal.aborted) throw new DriftError('The user stopped it.');
      // Over HTTP, only a call shows that the server or its session has ended.
      if (errorCode((error as Error).cause) || (error instanceof SdkHttpError && error.status === 404))
        this.lose(`${causeOf(error)} /mcp restart connects anew.`);
      if (this.state === 'lost') throw new DriftError(`The server ${this.name} is gone.`);
      if (errorCode(error) !== SdkErrorCode.RequestTimeout) throw new DriftError(causeOf(error));
      throw new DriftError(`The server ${this.name} did not answer in ${count(timeout / 1000, 'second')}.`);
    }
  }
}
