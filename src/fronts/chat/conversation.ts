// A chat in the terminal, from its first message to /exit.
import { Agent } from '../../agent/agent.ts';
import { type Chat, newChat, replay, savedChats, titleOf } from '../../agent/chats.ts';
import { standingRuns, undoTurn } from '../../agent/turns.ts';
import { Cancelled, DriftError, errorSentence } from '../../core/errors.ts';
import { shortPath } from '../../core/paths.ts';
import { age } from '../../core/words.ts';
import { connect } from '../../model/connect.ts';
import { hasHostedServer, shelf } from '../../model/library.ts';
import type { Model } from '../../model/model.ts';
import { isProfile } from '../../model/profiles.ts';
import { shortId } from '../../store/history.ts';
import { usingStore } from '../../store/store.ts';
import type { Session } from '../../workflow/front.ts';
import { changesRows, undoRows } from '../terminal/undo-view.ts';
import { choiceDialog } from './dialogs.ts';
import { Screen } from './screen.ts';

const COMMANDS = {
  help: 'the commands and the keys',
  clear: 'start a new conversation',
  model: 'pick a model for this chat, or name one',
  undo: "take back the last turn's changes",
  diff: 'show what the last turn changed',
  exit: 'leave; the conversation is saved',
};
const KEYS = {
  enter: 'send',
  'ctrl+j': 'new line, as are alt+enter and \\ before enter',
  '@': 'pick a file to attach',
  esc: 'cancel the turn',
  'ctrl+d': 'leave',
};

type Work = (signal: AbortSignal) => Promise<void>;

export class Conversation {
  private readonly session: Session;
  private readonly screen: Screen;
  private agent: Agent;
  private model: Model;
  private current: AbortController | undefined;
  /** Messages that were sent while a turn was under way. */
  private readonly waiting: string[] = [];
  private isLeaving = false;
  private left: () => void = () => {};

  constructor(session: Session, model: Model) {
    this.session = session;
    this.model = model;
    const suggestions = Object.entries(COMMANDS).map(([name, description]) => ({
      value: `/${name}`,
      label: `/${name}`,
      description,
    }));
    this.screen = new Screen(session.world, suggestions, {
      submit: (text) =>
        this.current ? void this.waiting.push(text) : this.start((signal) => this.attend(text, signal)),
      cancel: () => this.cancel(),
      quit: () => this.leave(),
    });
    this.agent = new Agent(newChat(session.world.cwd), session, this.screen);
  }

  /** `from` is the conversation to go on with, or "pick" to list them. */
  async run(from: Chat | 'pick' | undefined, first: string): Promise<void> {
    const ended = new Promise<void>((resolve) => {
      this.left = resolve;
    });
    for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => this.leave());
    process.stdin.on('end', () => this.leave()).on('error', () => this.leave());
    if (first) this.waiting.push(first);
    this.screen.stage.open();
    this.start(async (signal) => {
      await this.use(this.model);
      const chat = from === 'pick' ? await this.pick(signal) : from;
      if (chat) await this.begin(chat);
    });
    await ended;
    this.screen.stage.close();
    const { id, entries } = this.agent.chat;
    if (entries.length > 0) this.say(`\`drift chat --resume ${shortId(id)}\` goes on from here.`);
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
        else if (next) this.start((signal) => this.attend(next, signal));
      });
  }

  private async use(model: Model): Promise<void> {
    await this.agent.use(model);
    this.model = model;
    this.screen.modelName = model.name;
  }

  private async begin(chat: Chat): Promise<void> {
    const { world } = this.session;
    this.agent = new Agent(chat, this.session, this.screen);
    this.screen.forgetUsage();
    await this.use(this.model);
    for (const event of replay(chat)) this.screen.emit(event);
    if (chat.cwd !== world.cwd) this.say(`This conversation began in ${chat.cwd}, and goes on in ${world.cwd}.`);
  }

  private async choose<Item>(
    title: string,
    items: Item[],
    label: (item: Item) => string,
    signal: AbortSignal,
  ): Promise<Item> {
    const [index = 0] = await this.screen.ask(
      choiceDialog(this.screen.stage.page, title, items.map(label), false),
      signal,
    );
    return items[index] as Item;
  }

  private pick(signal: AbortSignal): Promise<Chat> {
    const chats = savedChats((error) => this.say(errorSentence(error)));
    if (chats.length === 0) throw new DriftError('No conversation is saved yet, so this is a new one.');
    const label = (chat: Chat): string =>
      `${titleOf(chat)} (${age(chat.updated)}, ${shortPath(chat.cwd, { cwd: '/', home: this.session.world.home })})`;
    return this.choose('Go on with which conversation?', chats, label, signal);
  }

  private async changeModel(wanted: string, signal: AbortSignal): Promise<void> {
    const { settings, front } = this.agent.session;
    const installed =
      this.model.provider === 'openai' ? [] : (await shelf(settings)).filter((model) => model.installed);
    if (!wanted && installed.length === 0)
      return this.say(`The model is ${this.model.name}. \`/model NAME\` changes it.`);
    const { provider, name } = wanted
      ? (installed.find((model) => model.name === wanted) ?? { provider: this.model.provider, name: wanted })
      : await this.choose('Which model?', installed, (model) => `${model.name} (${model.provider})`, signal);
    const isHostedToo = provider === 'openai' || !hasHostedServer(settings);
    const chosen = { provider, model: name, profile: '', ...(!isHostedToo && { endpoint: '', api_key: '' }) };
    await this.use(await connect({ ...settings, ...(isProfile(name, settings) ? { profile: name } : chosen) }, front));
    this.say(`This chat now uses ${this.model.name}.`);
  }

  private async attend(text: string, signal: AbortSignal): Promise<void> {
    // A message can start with a path.
    const [, command, argument = ''] = /^\/([a-z]+)(?: +(\S+))?$/.exec(text.trim()) ?? [];
    if (!command) return this.agent.respond(text, signal);
    const { stage } = this.screen;
    const { page } = stage;
    const { world } = this.session;
    const row = ([name, about]: [string, string]): string => `  ${page.paint.bold(name.padEnd(9))}${about}`;
    const actions: Record<keyof typeof COMMANDS, () => void | Promise<void>> = {
      help: () =>
        stage.print([
          '',
          ...Object.entries(COMMANDS).map(([name, about]) => row([`/${name}`, about])),
          '',
          ...Object.entries(KEYS).map(row),
        ]),
      clear: () => this.begin(newChat(world.cwd)).then(() => this.say('A new conversation starts here.')),
      model: () => this.changeModel(argument, signal),
      undo: () =>
        undoTurn(this.agent, (view) => stage.print(['', ...undoRows(page, view, world)])).then(() =>
          this.say('Undone. `drift redo` brings it back, a step at a time.'),
        ),
      diff: () =>
        usingStore(() =>
          stage.print(
            standingRuns(this.agent.chat).flatMap(({ files }) => ['', ...[...changesRows(page, files, world)].flat()]),
          ),
        ),
      exit: () => this.leave(),
    };
    if (!Object.hasOwn(actions, command)) throw new DriftError(`There is no command /${command}.`, '/help lists them.');
    if (argument && command !== 'model') throw new DriftError(`/${command} takes nothing after it.`);
    await actions[command as keyof typeof COMMANDS]();
  }
}
