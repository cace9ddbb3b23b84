// The page's conversation. It is the server's: tabs come and go, and a turn goes on without them.

import { v4 as uuid } from 'uuid';
import type { WebSocket } from 'ws';
import * as z from 'zod/mini';
import { Agent } from '../../agent/agent.ts';
import { type Chat, chatById, newChat } from '../../agent/chats.ts';
import { commandIn, commandsWith, handleLine, type SlashCommand } from '../../agent/commands.ts';
import {
  type AgentEvent,
  type AgentFront,
  type ApprovalAnswers,
  type ApprovalRequest,
  answerUnless,
  type Inquiry,
} from '../../agent/events.ts';
import { Extensions } from '../../agent/extensions/extensions.ts';
import { failureText } from '../../agent/project.ts';
import { attempt, Cancelled, DriftError, MALFORMED } from '../../core/errors.ts';
import { connectIfReady } from '../../model/selection/connect.ts';
import type { Session } from '../../workflow/front.ts';
import { visible } from '../terminal/text.ts';
import { type ChangesView, restoreTurn, turnCommands } from '../terminal/turn-commands.ts';
import { mainReason } from '../wording/reasons.ts';
import type { FromPage, ToPage } from './protocol.ts';
import type { LiveSettings } from './settings.ts';
import { sendTo, Tabs } from './tabs.ts';
import { changesOnPage, eventView, requestView } from './views.ts';

type State = Extract<ToPage, { type: 'state' }>;
type Answer = Extract<FromPage, { type: 'answer' }>;

const maybe = z.optional(z.string());
const MessageSchema = z.union([
  z.object({ type: z.literal('open'), id: maybe }),
  z.object({ type: z.literal('say'), text: z.string().check(z.regex(/\S/)), id: maybe }),
  z.object({
    type: z.literal('answer'),
    values: z.array(z.string()),
    always: z.optional(z.array(z.string())),
    question: maybe,
  }),
  z.object({ type: z.literal('undo'), run: maybe }),
  z.object({ type: z.enum(['cancel', 'join']) }),
]);

export class PageConversation implements AgentFront {
  readonly explain = mainReason;
  private readonly session: Session;
  private readonly live: LiveSettings;
  private readonly tabs = new Tabs();
  private readonly extensions: Extensions;
  private agent: Agent;
  private readonly view: ChangesView;
  private readonly commands: Record<string, SlashCommand>;
  /** The settings that the agent's model was connected with. */
  private connectedWith = '';
  private hasExtensions = false;
  private message: State['message'];
  private current: { stopper: AbortController; done: Promise<void> } | undefined;
  private question: { id: string; onAnswer: (answer: Answer) => void } | undefined;

  constructor(session: Session, live: LiveSettings) {
    this.session = session;
    this.live = live;
    this.view = changesOnPage(session.world, (message) => this.tabs.tell(message));
    this.commands = commandsWith(turnCommands(this.view));
    this.extensions = new Extensions(session, this);
    this.agent = new Agent(newChat(session.world.cwd), session, this, this.extensions);
    this.tellState();
  }

  get chat(): Chat {
    return this.agent.chat;
  }

  get isAuto(): boolean {
    return this.agent.isAuto;
  }

  /** A question that nobody answers is no work. */
  get isWorking(): boolean {
    return this.current !== undefined && !this.question;
  }

  admit(socket: WebSocket, onUse: () => void): void {
    this.tabs.sockets.add(socket);
    socket.on('error', () => {}).on('close', () => this.tabs.sockets.delete(socket));
    socket.on('message', (data) => {
      onUse();
      const parsed = MessageSchema.safeParse(attempt(MALFORMED, () => JSON.parse(String(data))));
      if (parsed.success) this.take(parsed.data, socket);
      else sendTo(socket, { type: 'error', text: 'That message was not understood.' });
    });
  }

  /** What is saved in Settings comes before an earlier /auto. */
  followSettings(hasSetAuto: boolean): void {
    if (hasSetAuto) this.agent.chosenAuto = undefined;
    this.tellState();
    this.warnIfSmall();
  }

  async stop(): Promise<void> {
    this.current?.stopper.abort();
    await this.current?.done;
  }

  emit(event: AgentEvent): void {
    this.tabs.tell(eventView(event, this.session.world));
  }

  async approve(requests: ApprovalRequest[], signal: AbortSignal): Promise<ApprovalAnswers> {
    const views = requests.map((request) => requestView(request, this.session.world));
    const { values, always = [] } = await this.ask({ type: 'approve', requests: views }, signal);
    return { approved: values, always: always.filter((id) => values.includes(id)) };
  }

  async inquire(inquiries: Inquiry[], signal: AbortSignal): Promise<string[]> {
    const shown = inquiries.map(({ question, kind, options }) => ({
      question: visible(question),
      kind,
      options: options.map(visible),
    }));
    return (await this.ask({ type: 'inquire', inquiries: shown }, signal)).values;
  }

  private get state(): State {
    return {
      type: 'state',
      chat: this.chat.id,
      busy: this.current !== undefined,
      isAuto: this.isAuto,
      message: this.message,
    };
  }

  private tellState(): void {
    this.tabs.tell(this.state);
  }

  /** Before the first message. If the model cannot be reached, that message will tell of it. */
  private warnIfSmall(): void {
    const { agent, session } = this;
    if (agent.chosenModel || agent.chat.agent) return;
    void connectIfReady(session.settings, { ...session.front, notice: () => {} })
      .then((model) => (model && agent === this.agent ? agent.warnIfSmall(model) : undefined))
      .catch((error: unknown) => error instanceof DriftError || this.emit({ type: 'error', text: failureText(error) }));
  }

  private ask(question: Extract<ToPage, { type: 'approve' | 'inquire' }>, signal: AbortSignal): Promise<Answer> {
    return answerUnless<Answer>(signal, (onAnswer) => {
      this.question = { id: uuid(), onAnswer };
      this.tabs.tell({ ...question, id: this.question.id });
    }).finally(() => {
      this.question = undefined;
      this.tabs.tell({ type: 'answered' });
    });
  }

  private take(message: FromPage, from: WebSocket): void {
    const { question } = this;
    if (message.type === 'join') {
      this.tabs.catchUp(from);
      this.warnIfSmall();
    } else if (message.type === 'cancel') void this.stop();
    else if (message.type === 'answer') {
      if (question && (message.question ?? question.id) === question.id) question.onAnswer(message);
    } else if (this.current) {
      sendTo(from, { type: 'error', text: 'A turn is under way. Wait for it, or stop it first.' });
      sendTo(from, this.state);
    } else this.start(message);
  }

  private start(message: FromPage): void {
    const stopper = new AbortController();
    const said = message.type === 'say' ? message : undefined;
    const replies = (): number => this.chat.entries.filter(({ role }) => role === 'assistant').length;
    const before = replies();
    const done = this.handle(message, stopper.signal)
      .catch((error: unknown) => error instanceof Cancelled || this.emit({ type: 'error', text: failureText(error) }))
      .then(() => {
        if (said?.id)
          this.message = {
            id: said.id,
            status: replies() > before || commandIn(said.text, this.commands) ? 'taken' : 'returned',
          };
        this.current = undefined;
        this.tellState();
      });
    if (said?.id) this.message = { id: said.id, status: 'pending' };
    this.current = { stopper, done };
    this.tellState();
  }

  private async handle(message: FromPage, signal: AbortSignal): Promise<void> {
    const { settings, world } = this.session;
    this.live.refresh();
    if (message.type === 'open') {
      const chat = message.id ? chatById(message.id) : newChat(world.cwd);
      this.agent = new Agent(chat, this.session, this, this.extensions);
      this.tabs.tell({ type: 'opened' });
      await this.agent.reopen();
      this.warnIfSmall();
    } else if (message.type === 'say') {
      if (this.connectedWith !== JSON.stringify(settings)) this.agent.disconnect();
      this.connectedWith = JSON.stringify(settings);
      if (!this.hasExtensions) await this.extensions.refresh(signal);
      this.hasExtensions = true;
      await handleLine(this.agent, message.text, signal, this.commands);
    } else if (message.type === 'undo') await restoreTurn(this.agent, 'undo', this.view, message.run);
  }
}
