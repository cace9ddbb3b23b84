// A chat in the terminal, from its first message to /exit.
import { Agent } from '../../agent/agent.ts';
import { type Chat, newChat, replay, savedChats, titleOf } from '../../agent/chats.ts';
import { attend, type Command, commandsWith } from '../../agent/commands.ts';
import { Extensions } from '../../agent/extensions/extensions.ts';
import { standingRuns, undoTurn } from '../../agent/undo.ts';
import { Cancelled, errorSentence } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { age } from '../../core/words.ts';
import type { Model } from '../../model/model.ts';
import { connect } from '../../model/selection/connect.ts';
import { listInstalled } from '../../model/selection/library.ts';
import { settingsFor } from '../../model/selection/use.ts';
import { shortId } from '../../store/history/history.ts';
import { usingStore } from '../../store/storage/objects.ts';
import type { Session } from '../../workflow/front.ts';
import type { Output } from '../terminal/output.ts';
import { oneLine } from '../terminal/text.ts';
import { changesRows, undoRows } from '../terminal/views/undo.ts';
import { choiceDialog } from './dialogs.ts';
import type { Suggestion } from './pi-tui.ts';
import { Screen } from './screen.ts';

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
  private readonly screen: Screen;
  private readonly opening: Opening;
  private readonly extensions: Extensions;
  private readonly commands: Record<string, Command>;
  private agent: Agent;
  private model: Model;
  private isModelChosen: boolean;
  private current: AbortController | undefined;
  /** Messages that were sent while a turn was under way. */
  private readonly waiting: string[] = [];
  private isLeaving = false;
  private left: (failure?: unknown) => void = () => {};

  constructor(session: Session, model: Model, opening: Opening) {
    this.session = session;
    this.model = model;
    this.opening = opening;
    this.isModelChosen = opening.isModelChosen;
    this.commands = commandsWith(this.ownCommands(), KEYS);
    const suggestions = (): Suggestion[] =>
      [
        ...Object.entries(this.commands).map(([name, { about }]) => ({ name, description: about })),
        ...this.extensions.skills,
      ].map(({ name, description }) => ({
        value: `/${oneLine(name)}`,
        label: `/${oneLine(name)}`,
        description: oneLine(description),
      }));
    this.screen = new Screen(session.world, suggestions, {
      submit: (text) => (this.current ? void this.waiting.push(text) : this.take(text)),
      cancel: () => this.cancel(),
      quit: () => this.leave(),
      isAuto: () => this.agent.isAuto,
    });
    this.extensions = new Extensions(session, this.screen, opening.isTrusted);
    this.agent = new Agent(newChat(session.world.cwd), session, this.screen, this.extensions);
  }

  async run(): Promise<void> {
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
        await this.begin(from === 'pick' ? await this.pick(signal) : from);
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
    this.start(async (signal) => void (await attend(this.agent, line, signal, this.commands)));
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
    const { name } = await this.agent.use(model, this.isModelChosen);
    this.model = model;
    this.screen.speaker = [this.agent.chat.agent, name].filter(Boolean).join(' on ');
  }

  private async begin(chat: Chat): Promise<void> {
    const { world } = this.session;
    this.agent = new Agent(chat, this.session, this.screen, this.extensions);
    this.screen.forgetUsage();
    for (const event of replay(chat, world.cwd)) this.screen.emit(event);
    await this.use(this.model);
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
      `${titleOf(chat)} (${age(chat.updated)}, ${shortPath(chat.cwd, { cwd: '/', home: this.session.world.home })})`;
    return this.choose('Go on with which conversation?', chats, label, signal);
  }

  private async changeModel(wanted: string, signal: AbortSignal): Promise<void> {
    const { settings, front } = this.agent.session;
    const installed = (await listInstalled(settings)).filter((model) => model.installed);
    if (!wanted && installed.length === 0)
      return this.say(`The model is ${this.model.name}. \`/model NAME\` changes it.`);
    const chosen =
      wanted || (await this.choose('Which model?', installed, (model) => `${model.name} (${model.provider})`, signal));
    this.isModelChosen = true;
    await this.use(await connect(await settingsFor(chosen, settings), front));
    this.say(`This chat now uses ${this.model.name}.`);
  }

  private ownCommands(): Record<string, Command> {
    const { world } = this.session;
    const print = (rows: (page: Output) => string[]): void =>
      this.screen.viewport.print(rows(this.screen.viewport.page));
    return {
      undo: {
        about: "take back the last turn's changes",
        run: (agent) => undoTurn(agent, (views) => print((page) => undoRows(page, views, world))),
      },
      diff: {
        about: 'show what the last turn changed',
        run: ({ chat }) =>
          usingStore(() =>
            print((page) =>
              standingRuns(chat).flatMap(({ files }) => ['', ...[...changesRows(page, files, world)].flat()]),
            ),
          ),
      },
      model: {
        about: 'pick a model for this chat, or name one',
        takes: '[NAME]',
        run: (_, name, signal) => this.changeModel(name, signal),
      },
      clear: {
        about: 'start a new conversation',
        run: ({ chat }) =>
          this.begin(newChat(world.cwd, chat.agent)).then(() => this.say('A new conversation starts here.')),
      },
      exit: { about: 'leave; the conversation is saved', run: () => this.leave() },
    };
  }
}
