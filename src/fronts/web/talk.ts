// One WebSocket as the agent's front end.
import { stripVTControlCharacters } from 'node:util';
import type { WebSocket } from 'ws';
import * as z from 'zod/mini';
import { Agent } from '../../agent/agent.ts';
import { chatById, newChat, replay } from '../../agent/chats.ts';
import {
  type AgentEvent,
  type AgentFront,
  answerUnless,
  type Edit,
  type Inquiry,
  type Request,
  type Step,
} from '../../agent/events.ts';
import { undoTurn } from '../../agent/turns.ts';
import { errorSentence, orUndefined } from '../../core/errors.ts';
import type { World } from '../../effects/world.ts';
import { connect } from '../../model/connect.ts';
import { isInGit } from '../../preview/preview.ts';
import type { Session } from '../../workflow/front.ts';
import { runLabel } from '../../workflow/timeline.ts';
import { coverageText, previewHeadline } from '../terminal/outlook-view.ts';
import { readable, visible } from '../terminal/text.ts';
import type { FileChange, FromPage, RequestView, StepView, ToPage } from './protocol.ts';
import { fileChange } from './side-by-side.ts';

const MessageSchema = z.union([
  z.object({ type: z.literal('open'), id: z.optional(z.string()) }),
  z.object({ type: z.literal('say'), text: z.string().check(z.regex(/\S/)) }),
  z.object({ type: z.literal('answer'), values: z.array(z.string()) }),
  z.object({ type: z.enum(['cancel', 'undo']) }),
]);
const MOST_PREVIEWED = 12;
/** Output that the page has not taken yet. Beyond this, more of it is dropped. */
const MOST_BUFFERED_BYTES = 200_000;

const stepView = (step: Step): StepView => ({ ...step, subject: visible(step.subject) });

function editView({ path, before, after }: Edit, world: World): FileChange {
  return fileChange(
    { path, fate: before === undefined ? 'created' : 'changed' },
    [Buffer.from(before ?? ''), Buffer.from(after)],
    world,
  );
}

function requestView({ step, concern, proposal, outlook, edit }: Request, world: World): RequestView {
  const preview = edit ? undefined : outlook?.preview;
  const { risk, reasons = [] } = proposal?.verdict ?? {};
  const { headline, source } = preview ? previewHeadline(preview) : {};
  const facts: [string, string | undefined][] = [
    ['Risk', edit && risk !== 'high' ? undefined : reasons.map(({ message }) => message).join(' ')],
    ['Asked', concern],
    ['Preview', headline && `${headline} ${source}`],
    ['Incomplete', preview?.incomplete.join(' ')],
    ['Undo', outlook && coverageText(outlook.coverage, world)],
  ];
  const previewed = (preview?.items ?? []).filter((item) => !isInGit(item)).slice(0, MOST_PREVIEWED);
  return {
    step: stepView(step),
    risk,
    facts: facts.flatMap(([label, text]): RequestView['facts'] => (text ? [[label, visible(text)]] : [])),
    files: edit ? [editView(edit, world)] : previewed.map((item) => fileChange(item, item.contents, world)),
  };
}

export class Talk implements AgentFront {
  private readonly socket: WebSocket;
  private readonly session: Session;
  private agent: Agent;
  /** The settings that the agent's model was connected with. */
  private connectedWith = '';
  private current: { stopper: AbortController; done: Promise<void> } | undefined;
  private onAnswer: ((values: string[]) => void) | undefined;

  constructor(socket: WebSocket, session: Session, onUse: () => void) {
    this.socket = socket;
    this.session = session;
    this.agent = new Agent(newChat(session.world.cwd), session, this);
    socket.on('error', () => {});
    socket.on('message', (data) => {
      onUse();
      const parsed = MessageSchema.safeParse(orUndefined(() => JSON.parse(String(data))));
      if (parsed.success) this.take(parsed.data);
      else this.send({ type: 'error', text: 'That message was not understood.' });
    });
  }

  /** A question that nobody answers is no work. */
  get isWorking(): boolean {
    return this.current !== undefined && !this.onAnswer;
  }

  async stop(): Promise<void> {
    this.current?.stopper.abort();
    await this.current?.done;
  }

  emit(event: AgentEvent): void {
    if (event.type === 'steps') this.send({ ...event, steps: event.steps.map(stepView) });
    else if (event.type === 'edited') this.send({ type: 'edited', file: editView(event.edit, this.session.world) });
    else if (event.type !== 'output') this.send('text' in event ? { ...event, text: readable(event.text) } : event);
    else if (this.socket.bufferedAmount < MOST_BUFFERED_BYTES)
      this.send({ ...event, text: readable(stripVTControlCharacters(event.text)) });
  }

  approve(requests: Request[], signal: AbortSignal): Promise<string[]> {
    return this.ask(
      { type: 'approve', requests: requests.map((request) => requestView(request, this.session.world)) },
      signal,
    );
  }

  inquire(inquiries: Inquiry[], signal: AbortSignal): Promise<string[]> {
    const shown = inquiries.map(({ question, kind, options }) => ({
      question: visible(question),
      kind,
      options: options.map(visible),
    }));
    return this.ask({ type: 'inquire', inquiries: shown }, signal);
  }

  private send(message: ToPage): void {
    this.socket.send(JSON.stringify(message), () => {});
  }

  private ask(question: ToPage, signal: AbortSignal): Promise<string[]> {
    return answerUnless<string[]>(signal, (onAnswer) => {
      this.onAnswer = onAnswer;
      this.send(question);
    }).finally(() => {
      this.onAnswer = undefined;
    });
  }

  private take(message: FromPage): void {
    if (message.type === 'answer') this.onAnswer?.(message.values);
    else if (message.type === 'cancel') void this.stop();
    else if (this.current) this.send({ type: 'error', text: 'A turn is under way. Stop it first.' });
    else {
      const stopper = new AbortController();
      this.send({ type: 'state', chat: this.agent.chat.id, busy: true });
      const done = this.attend(message, stopper.signal)
        .catch((error: unknown) => this.emit({ type: 'error', text: errorSentence(error) }))
        .then(() => {
          this.current = undefined;
          this.send({ type: 'state', chat: this.agent.chat.id, busy: false });
        });
      this.current = { stopper, done };
    }
  }

  private async attend(message: FromPage, signal: AbortSignal): Promise<void> {
    const { settings, world } = this.session;
    if (message.type === 'open') {
      this.agent = new Agent(message.id ? chatById(message.id) : newChat(world.cwd), this.session, this);
      this.connectedWith = '';
      this.send({ type: 'opened' });
      for (const event of replay(this.agent.chat)) this.emit(event);
    } else if (message.type === 'say') {
      const wanted = `${settings.provider} ${settings.model}`;
      if (this.connectedWith !== wanted) await this.agent.use(await connect(settings, this.agent.session.front));
      this.connectedWith = wanted;
      await this.agent.respond(message.text, signal);
    } else {
      const labels: string[] = [];
      await undoTurn(this.agent, ({ run }) => labels.push(runLabel(run)));
      this.emit({ type: 'notice', text: `Undone: ${labels.join(', ')}. The timeline can redo that.` });
    }
  }
}
