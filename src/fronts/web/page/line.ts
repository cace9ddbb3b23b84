// The socket to the server's conversation. It also tells whether the server is still there.
import type { FromPage, ToPage } from '../protocol.ts';

const RETRY_MS = 2000;

export class Line {
  isUp = false;
  onMessage: (message: ToPage) => void = () => {};
  /** A new try has failed too, so this is no reload of the page. */
  onLost: () => void = () => {};
  private readonly onChange: (isUp: boolean) => void;
  private socket: WebSocket;

  constructor(onChange: (isUp: boolean) => void) {
    this.onChange = onChange;
    this.socket = this.open();
  }

  send(message: FromPage): void {
    if (this.isUp) this.socket.send(JSON.stringify(message));
  }

  private open(): WebSocket {
    const socket = new WebSocket(`ws://${location.host}/api/chat`);
    socket.onmessage = ({ data }) => this.onMessage(JSON.parse(data));
    socket.onopen = () => {
      this.isUp = true;
      this.onChange(true);
      this.send({ type: 'join' });
    };
    socket.onclose = () => {
      if (!this.isUp) this.onLost();
      this.isUp = false;
      this.onChange(false);
      setTimeout(() => {
        this.socket = this.open();
      }, RETRY_MS);
    };
    return socket;
  }
}
