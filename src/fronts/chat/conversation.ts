// A chat in the terminal, from its first message to /exit.
import { Agent } from '../../agent/agent.ts';
import { type Chat, chatTitle, newChat, savedChats } from '../../agent/chats.ts';
import { commandsWith, handleLine, type SlashCommand } from '../../agent/commands.ts';
import { Extensions } from '../../agent/extensions/extensions.ts';
import { Cancelled, errorSentence } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { age } from '../../core/words.ts';
import type { Model } from '../../model/model.ts';
import { connect } from '../../model/selection/connect.ts';
import { listInstalled } from '../../model/selection/library.ts';
import { settingsFor } from '../../model/selection/use.ts';
import { ModelError } from '../../model/transport/failures.ts';
import { shortId } from '../../store/history/history.ts';
import type { Session } from '../../workflow/front.ts';
import { oneLine } from '../terminal/text.ts';
import { turnCommands } from '../terminal/turn-commands.ts';
import { choiceDialog } from './dialogs.ts';
import type { Suggestion } from './pi-tui.ts';
import { ChatScreen } from './screen.ts';
import { changesInRows } from './transcript.ts';

export interface Opening {
  /** The conversation to go on with, or "pick" to list them. */
  from: Chat | 'pick';
  first: string;
  /** Flags have named the model, or vouched for the project. */
  isModelChosen: boolean;
  isTrusted: boolean;
}

const KEYS: [string, string][] = [
  ['enter', 'send the message'],
  ['ctrl+j', 'start a new line, as do alt+enter and \\ before enter'],
  ['@', 'pick a file to attach'],
  ['esc', 'stop the turn, with all its sub-agents'],
  ['ctrl+d', 'leave'],
];

type Work = (signal: AbortSignal) => Promise<void>;

export class Conversation {
  private readonly session: Session;
  private readonly screen: ChatScreen;
  private readonly opening: Opening;
  private readonly extensions: Extensions;
  private readonly commands: Record<string, SlashCommand>;
  private agent: Agent;
  private isModelChosen: boolean;
  private current: AbortController | undefined;
  /** Messages that were sent while a turn was under way. */
  private readonly waiting: string[] = [];
  private isLeaving = false;
  private left: (failure?: unknown) => void = () => {};

  constructor(session: Session, opening: Opening) {
    this.session = session;
    this.opening = opening;
    this.isModelChosen = opening.isModelChosen;
    const suggestions = (): Suggestion[] =>
      [
        ...Object.entries(this.commands).map(([name, { about }]) => ({ name, description: about })),
        ...this.extensions.skills,
      ].map(({ name, description }) => ({
        value: `/${oneLine(name)}`,
        label: `/${oneLine(name)}`,
        description: oneLine(description),
      }));
    this.screen = new ChatScreen(session.world, suggestions, {
      submit: (text) => (this.current ? void this.waiting.push(text) : this.take(text)),
      cancel: () => this.cancel(),
      quit: () => this.leave(),
      isAuto: () => this.agent.isAuto,
      speaker: () => [this.agent.chat.agent, this.agent.model?.name].filter(Boolean).join(' on '),
    });
    this.commands = commandsWith(this.ownCommands(), KEYS);
    this.extensions = new Extensions(session, this.screen, opening.isTrusted);
    this.agent = new Agent(newChat(session.world.cwd), session, this.screen, this.extensions);
  }

  /** With its model's server down, a conversation can still be read and undone. */
  async run(model: Model | ModelError): Promise<void> {
    const { from, first } = this.opening;
    const ended = new Promise<unknown>((resolve) => {
      this.left = resolve;
    });
    for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => this.leave());
    process.stdin.on('end', () => this.leave()).on('error', () => this.leave());
    if (first) this.waiting.push(first);
    this.screen.viewport.open();
    this.start(async (signal) => {
      try {
        await this.extensions.refresh(signal);
        const isDown = model instanceof ModelError;
        await this.begin(from === 'pick' ? await this.pick(signal) : from, isDown ? undefined : model);
        if (isDown && !first) this.screen.emit({ type: 'error', text: errorSentence(model) });
      } catch (error) {
        this.isLeaving = true;
        this.left(error);
      }
    });
    const failure = await ended;
    this.screen.viewport.close();
    if (failure) throw failure;
    const { id, entries } = this.agent.chat;
    if (entries.length > 0) this.say(`\`drift chat --resume ${shortId(id)}\` goes on from here.`);
  }

  private take(line: string): void {
    this.start(async (signal) => {
      await handleLine(this.agent, line, signal, this.commands).catch((error: unknown) => {
        if (error instanceof ModelError) this.screen.giveBack([line, ...this.waiting.splice(0)]);
        throw error;
      });
    });
  }

  private say(text: string): void {
    this.screen.emit({ type: 'notice', text });
  }

  private cancel(): void {
    this.screen.giveBack(this.waiting.splice(0));
    this.current?.abort();
  }

  /** A run that is under way is stopped and recorded first. */
  private leave(): void {
    this.isLeaving = true;
    if (this.current) this.current.abort();
    else this.left();
  }

  private start(work: Work): void {
    this.current = new AbortController();
    this.screen.isBusy = true;
    void work(this.current.signal)
      .catch((error: unknown) => {
        if (!(error instanceof Cancelled)) this.screen.emit({ type: 'error', text: errorSentence(error) });
      })
      .then(() => {
        this.current = undefined;
        this.screen.isBusy = false;
        const next = this.waiting.shift();
        if (this.isLeaving) this.left();
        else if (next) this.take(next);
      });
  }

  private async use(model: Model): Promise<void> {
    await this.agent.warnIfSmall(await this.agent.use(model, this.isModelChosen));
  }

  private async begin(chat: Chat, model: Model | undefined): Promise<void> {
    this.isModelChosen ||= this.agent.chosenModel !== undefined;
    this.agent = new Agent(chat, this.session, this.screen, this.extensions);
    this.screen.forgetUsage();
    await this.agent.reopen();
    if (model) await this.use(model);
  }

  private async choose<Item>(
    title: string,
    items: Item[],
    label: (item: Item) => string,
    signal: AbortSignal,
  ): Promise<Item> {
    const [index = 0] = await this.screen.ask(
      choiceDialog(this.screen.viewport.page, title, items.map(label), false),
      signal,
    );
    return items[index] as Item;
  }

  private async pick(signal: AbortSignal): Promise<Chat> {
    const chats = savedChats((error) => this.say(errorSentence(error)));
    if (chats.length === 0) {
      this.say('No conversation is saved yet, so this is a new one.');
      return this.agent.chat;
    }
    const label = (chat: Chat): string =>
      `${chatTitle(chat)} (${age(chat.updated)}, ${shortPath(chat.cwd, { cwd: '/', home: this.session.world.home })})`;
    return this.choose('Go on with which conversation?', chats, label, signal);
  }

  private async changeModel(wanted: string, signal: AbortSignal): Promise<void> {
    const { settings, front } = this.agent.session;
    const installed = (await listInstalled(settings)).filter((model) => model.installed);
    if (!wanted && installed.length === 0)
      return this.say(`The model is ${this.agent.model?.name ?? 'not connected'}. \`/model NAME\` changes it.`);
    const chosen =
      wanted || (await this.choose('Which model?', installed, (model) => `${model.name} (${model.provider})`, signal));
    this.isModelChosen = true;
    await this.use(await connect(await settingsFor(chosen, settings), front));
    this.say(`This chat now uses ${this.agent.model?.name}.`);
  }

  private ownCommands(): Record<string, SlashCommand> {
    const { world } = this.session;
    const { viewport } = this.screen;
    return {
      ...turnCommands(changesInRows(viewport.page, world, (rows) => viewport.print(rows))),
      model: {
        about: 'pick a model for this chat, or name one',
        takes: '[NAME]',
        run: (_, name, signal) => this.changeModel(name, signal),
      },
      clear: {
        about: 'start a new conversation',
        run: ({ chat, model }) =>
          this.begin(newChat(world.cwd, chat.agent), model).then(() => this.say('A new conversation starts here.')),
      },
      exit: { about: 'leave; the conversation is saved', run: () => this.leave() },
    };
  }
}
