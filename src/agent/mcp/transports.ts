// The two ways to a server, each with a limit on what it may send.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  type JSONRPCMessage,
  ReadBuffer,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import { attempt, errorCode, errorMessage, MALFORMED } from '../../core/errors.ts';
import { withHome } from '../../core/paths.ts';
import { clipped } from '../../core/words.ts';
import { signalAll } from '../../runner/job.ts';
import { redact } from '../../secrets/redact.ts';
import type { Address, Program } from './config.ts';

/** Told why the server can no longer be used. */
type OnLoss = (cause: string) => void;

const LARGEST_MESSAGE_BYTES = 10_000_000;
const MOST_LINES_A_SECOND = 5000;
const FLOODED = 'It sent far more than any answer holds.';

const running = new Set<number>();
process.on('exit', () => signalAll([...running], 'SIGTERM'));

/** The SDK's own would parse a flood without end, and would leave what `npx` started running. */
export class PipeTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  private readonly program: Program;
  private readonly root: string;
  private readonly onLoss: OnLoss;
  private readonly buffer = new ReadBuffer({ maxBufferSize: LARGEST_MESSAGE_BYTES });
  private child: ChildProcessWithoutNullStreams | undefined;
  private meter = { since: 0, lines: 0 };

  constructor(program: Program, root: string, onLoss: OnLoss) {
    this.program = program;
    this.root = root;
    this.onLoss = onLoss;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd = '.' } = this.program;
    const options = {
      cwd: resolve(this.root, withHome(cwd, homedir())),
      env: { ...getDefaultEnvironment(), ...env },
      detached: true,
    };
    const child = spawn(withHome(command, homedir()), args, options);
    await once(child, 'spawn').catch((error: unknown) => {
      throw new Error(errorCode(error) === 'ENOENT' ? `There is no program ${command} to start.` : errorMessage(error));
    });
    this.child = child;
    running.add(-(child.pid as number));
    let complaint = '';
    child.stderr.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk.subarray(-2000)).slice(-2000);
    });
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => this.take(chunk));
    const onEnd = (): void => {
      const lines = redact(complaint, Object.values(env)).trim().split('\n');
      const said = clipped((lines.find((line) => /^\s*\w*error\b/i.test(line)) ?? lines.at(-1) ?? '').trim(), 160);
      if (this.child)
        this.onLoss(`It ended with ${child.signalCode ?? `exit code ${child.exitCode}`}${said && ` (${said})`}.`);
    };
    // A process that it left behind may keep the pipes open.
    child.on('close', onEnd).on('exit', () => setTimeout(onEnd, 200).unref());
  }

  private take(chunk: Buffer): void {
    if (Date.now() - this.meter.since > 1000) this.meter = { since: Date.now(), lines: 0 };
    this.meter.lines += chunk.toString('latin1').split('\n').length - 1;
    const fits = this.meter.lines <= MOST_LINES_A_SECOND && attempt(['Error'], () => this.buffer.append(chunk) ?? true);
    if (!fits) this.onLoss(FLOODED);
    // Many servers also print lines that are no messages.
    for (let message: JSONRPCMessage | null | undefined; fits && message !== null; ) {
      message = attempt([...MALFORMED, 'ZodError', '$ZodError'], () => this.buffer.readMessage());
      if (message) this.onmessage?.(message);
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child } = this;
    if (!child) return;
    this.child = undefined;
    for (const stream of child.stdio) stream?.destroy();
    running.delete(-(child.pid as number));
    signalAll([-(child.pid as number)], 'SIGKILL');
    this.onclose?.();
  }
}

export function httpTransport({ url, headers }: Address, onLoss: OnLoss): Transport {
  const limited = async (input: string | URL, init?: RequestInit): Promise<Response> => {
    // A redirect would carry the headers to another host.
    const response = await fetch(input, { ...init, redirect: 'error' });
    let bytes = 0;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        bytes += chunk.length;
        if (bytes > LARGEST_MESSAGE_BYTES) onLoss(FLOODED);
        else stream.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(meter), response);
  };
  return new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: limited });
}
