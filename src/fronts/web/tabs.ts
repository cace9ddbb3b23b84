// The open tabs, and all that a new one needs to see the conversation as they do.
import type { WebSocket } from 'ws';
import type { ToPage } from './protocol.ts';

/** Output that a tab has not taken yet. Beyond this, more of it is dropped. */
const MOST_BUFFERED_BYTES = 200_000;
const KEPT_OUTPUT = 20_000;

/** What a later message of the same kind makes needless, until the reply or the steps have ended. */
function slotOf(message: ToPage): string | undefined {
  if (message.type === 'output') return `output ${message.id}`;
  return /^(text|thinking|steps|usage|board|state|approve|inquire)$/.test(message.type) ? message.type : undefined;
}

export const sendTo = (socket: WebSocket, message: ToPage): void => socket.send(JSON.stringify(message), () => {});

export class Tabs {
  readonly sockets = new Set<WebSocket>();
  private log: (ToPage | undefined)[] = [];
  private readonly slots = new Map<string, number>();

  tell(message: ToPage): void {
    this.keep(message);
    for (const socket of this.sockets)
      if (message.type !== 'output' || socket.bufferedAmount < MOST_BUFFERED_BYTES) sendTo(socket, message);
  }

  catchUp(socket: WebSocket): void {
    sendTo(socket, { type: 'opened' });
    for (const message of this.log) if (message) sendTo(socket, message);
  }

  private keep(message: ToPage): void {
    const { slots } = this;
    if (message.type === 'opened') {
      this.log = [];
      slots.clear();
      return;
    }
    const slot = slotOf(message);
    const at = slots.get(slot ?? '') ?? this.log.length;
    const earlier = this.log[at];
    const isMore = message.type === 'output' && earlier?.type === 'output';
    this.log[at] = isMore ? { ...message, text: (earlier.text + message.text).slice(-KEPT_OUTPUT) } : message;
    if (slot) slots.set(slot, at);
    if (message.type === 'answered') for (const kind of ['approve', 'inquire']) this.drop(kind);
    if (message.type === 'replied') for (const kind of ['text', 'thinking']) slots.delete(kind);
    if (message.type === 'steps' && message.ended) slots.delete('steps');
  }

  private drop(slot: string): void {
    this.log[this.slots.get(slot) ?? this.log.length] = undefined;
    this.slots.delete(slot);
  }
}
