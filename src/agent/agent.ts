// The user's agent: one conversation, and a turn of it for each message.

import { Cancelled, DriftError, errorSentence } from '../core/errors.ts';
import { count, listed } from '../core/words.ts';
import { isDirectory } from '../effects/files/locate.ts';
import { projectRoot } from '../effects/world.ts';
import type { Model } from '../model/model.ts';
import { connect } from '../model/selection/connect.ts';
import { isProfile } from '../model/selection/profiles.ts';
import type { CarriedState } from '../runner/shell.ts';
import type { Consent, Session } from '../workflow/front.ts';
import { recoverRuns } from '../workflow/run/recovery.ts';
import { unattended } from '../workflow/unattended.ts';
import { type Chat, type ChatRecord, replay, saveChat } from './chats.ts';
import type { AgentEvent, AgentFront } from './events.ts';
import type { Extensions } from './extensions/extensions.ts';
import { named, skillStartedBy, skillTool } from './extensions/skills.ts';
import { GENERAL, type Role, toolsOf } from './extensions/sub-agents.ts';
import { work } from './loop.ts';
import { ModelSession } from './model/model-session.ts';
import { catalogue, situation, withAttachments } from './model/prompt.ts';
import { policyOf } from './permissions/policy.ts';
import { type ModelChoice, smallModelNotice } from './stronger.ts';
import { ASKING_TOOL } from './tools/asking.ts';
import { delegateTool, type Parent } from './tools/delegation.ts';
import { EDITING_TOOLS } from './tools/editing.ts';
import { REMEMBERING_TOOL } from './tools/facts.ts';
import { READING_TOOLS } from './tools/reading.ts';
import { SHELL_TOOL } from './tools/shell.ts';
import { BOARD_TOOL } from './tools/task-board.ts';
import type { Tool, Workspace } from './tools/tool.ts';
import { Turn } from './turn.ts';
import { changeSummaryOf } from './turn-changes.ts';
import { lastStandingIds, noticesOfUndos } from './undo.ts';
import { workspace } from './workspace.ts';

export type TurnOutcome = 'answered' | 'failed' | 'cancelled';

export class Agent implements Parent {
  readonly chat: Chat;
  readonly root: string;
  readonly session: Session;
  readonly extensions: Extensions;
  readonly front: AgentFront;
  /** What flags have approved beforehand. */
  consent: Consent = { yes: false, force: false };
  /** Set by /auto, for this conversation alone. */
  chosenAuto: boolean | undefined;
  /** Set by /stronger. It comes before the settings, and before a named agent's own model. */
  chosenModel: ModelChoice | undefined;
  model: Model | undefined;
  /** For what is shown, and not kept with the conversation. */
  private readonly show: AgentFront['emit'];
  /** The small model that the user has been told of. */
  private warnedOf: string | undefined;
  /** The model has been using a shell that is gone, with its variables and functions. */
  private hasNewShell: boolean;
  private engine: ModelSession | undefined;
  private readonly situations = new Map<number, string>();
  private shell: CarriedState;
  private usage = { tokens: 0, window: 0, total: 0 };

  constructor(chat: Chat, session: Session, front: AgentFront, extensions: Extensions) {
    this.chat = chat;
    this.extensions = extensions;
    this.front = {
      explain: front.explain,
      emit: (event) => front.emit(this.noted(event)),
      approve: front.approve.bind(front),
      inquire: front.inquire.bind(front),
      handOver: front.handOver?.bind(front),
    };
    this.session = unattended(session, (text) => this.say(text));
    this.root = projectRoot(session.world);
    this.show = (event) => front.emit(event);
    this.hasNewShell = chat.entries.some(({ calls }) => calls);
    const { folder = chat.cwd } = chat;
    const cwd = chat.cwd === session.world.cwd && isDirectory(folder) ? folder : session.world.cwd;
    this.shell = { cwd, env: process.env, functions: [], definitions: '' };
  }

  /** The named agent that the conversation was started as. If its file has gone, so have its limits, and it cannot go on. */
  get role(): Role {
    const { roles } = this.extensions;
    const role = this.chat.agent ? named(this.chat.agent, roles) : GENERAL;
    if (role) return role;
    const others =
      roles.length > 0
        ? `You have ${listed(
            roles.map(({ name }) => name),
            12,
          )}.`
        : 'Describe one in a Markdown file in ~/.drift/agents.';
    throw new DriftError(`There is no agent named ${this.chat.agent}.`, others);
  }

  get isAuto(): boolean {
    return this.chosenAuto ?? this.session.settings.chat_auto;
  }

  /** The most characters that one result or attachment can have. */
  get room(): number {
    return this.engine?.room ?? 0;
  }

  /** Draws the saved conversation again, once the runs that a crash left open are recorded. */
  async reopen(): Promise<void> {
    const notices: AgentEvent[] = [];
    const { front, world } = this.session;
    if (this.chat.entries.length > 0)
      await recoverRuns({
        ...this.session,
        front: { ...front, notice: (text) => notices.push({ type: 'notice', text }) },
      });
    for (const event of [...replay(this.chat, world), ...notices]) this.show(event);
  }

  /** A named agent's own profile comes before `usual`, unless the user has just chosen that. Returns the one in use. */
  async use(usual: Model, isChosen: boolean = false): Promise<Model> {
    const { role } = this;
    this.model = usual;
    const model = isChosen ? usual : await this.modelFor(role);
    this.engine = new ModelSession(model, await model.abilities(), this.session.settings, this.front);
    this.model = model;
    return model;
  }

  /** Only a message needs a model, so the commands work while its server is down. */
  async connect(): Promise<void> {
    const { settings, front } = this.session;
    if (this.engine) return;
    const model = await connect({ ...settings, ...this.chosenModel }, front);
    await this.warnIfSmall(await this.use(model, this.chosenModel !== undefined));
  }

  /** For when the settings have changed. */
  disconnect(): void {
    this.engine = undefined;
    this.situations.clear();
  }

  async warnIfSmall(model: Model): Promise<void> {
    if (this.warnedOf === model.name) return;
    this.warnedOf = model.name;
    const text = await smallModelNotice(model, this.session.settings);
    if (text) this.show({ type: 'notice', text });
  }

  async modelFor({ model = '' }: Role): Promise<Model> {
    const { settings, front } = this.session;
    return isProfile(model, settings) ? connect({ ...settings, profile: model }, front) : (this.model as Model);
  }

  briefing({ body }: Role, tools: readonly Tool[], room: number): string {
    const { skills, roles } = this.extensions;
    const has = (tool: string): boolean => tools.some(({ name }) => name === tool);
    const about = this.situations.get(room) ?? situation(this.root, this.session.world, this.session.settings, room);
    this.situations.set(room, about);
    return [
      about,
      has('load_skill') &&
        catalogue(
          'Skills. Read one with load_skill when it fits the task:',
          skills.filter((skill) => !skill.isOnlyForUser),
          room,
        ),
      has('delegate') && catalogue('Sub-agents, which take a task through delegate:', roles, room),
      body,
    ]
      .filter(Boolean)
      .join('\n');
  }

  say(text: string): void {
    this.front.emit({ type: 'notice', text });
  }

  /** One turn. Failures and a cancellation are reported as events. `preface` is for the model alone. */
  async respond(typed: string, signal: AbortSignal, preface: string = ''): Promise<TurnOutcome> {
    this.front.emit({ type: 'user', text: typed });
    const { chat, root, session, front } = this;
    if (!chat.board || chat.board.tasks.every(({ status }) => status === 'done'))
      chat.board = { notes: [], ...chat.board, tasks: [] };
    let place: Workspace | undefined;
    const turn = new Turn(
      chat.board,
      { ...this.consent, isAuto: this.isAuto },
      () => this.save(place?.shell),
      () => lastStandingIds(chat),
    );
    const last = chat.entries.at(-1);
    // A message that is sent again after a failure takes the place of the first.
    if (last?.typed === typed && chat.entries.length > (chat.summary?.upTo ?? 0)) chat.entries.pop();
    const news = [noticesOfUndos(chat), this.newsOfShell()].filter(Boolean).join(' ');
    if (news) chat.entries.push({ role: 'user', content: `(${news})`, typed: '' });
    const before = chat.entries.length;
    try {
      const { engine } = this;
      if (!engine) throw new DriftError('No model is connected.');
      const { room } = engine;
      const tools = await this.tools(engine, typed, signal);
      place = workspace({ root, front, query: typed, room, signal, tools, turn, shell: this.shell }, session);
      const message = withAttachments(typed, place.session.world, room, (text) => this.say(text));
      const entry: ChatRecord = {
        role: 'user',
        content: preface ? `${preface}\n\n${message}` : message,
        typed,
        turn: turn.id,
      };
      if (!engine.canHold(entry.content))
        throw new DriftError(
          `That message is too long for ${engine.model.name}.`,
          'Put the text in a file, and name that.',
        );
      chat.entries.push(entry);
      this.save();
      const about = this.briefing(this.role, tools, room);
      const { stop } = await work({
        thread: chat,
        engine,
        about,
        place,
        mostSteps: session.settings.max_steps,
      });
      if (stop) this.say(stop);
      return stop ? 'failed' : 'answered';
    } catch (error) {
      const isCancelled = error instanceof Cancelled || signal.aborted;
      front.emit(isCancelled ? { type: 'notice', text: 'Cancelled.' } : { type: 'error', text: errorSentence(error) });
      return isCancelled ? 'cancelled' : 'failed';
    } finally {
      this.shell = place?.shell ?? this.shell;
      if (chat.entries.length > before + 1) front.emit(changeSummaryOf(turn, session.world));
    }
  }

  /** How the shell differs from what the model takes it to be. An undo, too, can remove its folder. */
  private newsOfShell(): string {
    const { chat, hasNewShell } = this;
    if (!isDirectory(this.shell.cwd)) this.shell = { ...this.shell, cwd: this.root };
    const { cwd } = this.shell;
    const hasMoved = (chat.folder ?? cwd) !== cwd;
    [chat.folder, this.hasNewShell] = [cwd, false];
    const lost = hasNewShell ? 'The shell was started anew, without its variables and functions. ' : '';
    return hasNewShell || hasMoved ? `${lost}The working directory is now ${cwd}.` : '';
  }

  private async tools({ model, roomForTools }: ModelSession, typed: string, signal: AbortSignal): Promise<Tool[]> {
    const { extensions } = this;
    const started = [typed, ...this.chat.entries.map((entry) => entry.typed ?? '')].map((line) =>
      skillStartedBy(line, extensions.skills),
    );
    const loadable = extensions.skills.filter((skill) => !skill.isOnlyForUser || started.includes(skill));
    const usable = (tools: Tool[]): Tool[] =>
      toolsOf(this.role, tools).filter((tool) => policyOf(tool, this.session.settings) !== 'disabled');
    const served = usable(await extensions.serverTools(signal));
    let left = roomForTools;
    const fitting = served.filter(({ spec }) => {
      left -= JSON.stringify(spec).length;
      return left >= 0;
    });
    if (fitting.length < served.length)
      extensions.tellOnce(
        `${model.name} has no room for ${count(served.length - fitting.length, 'MCP tool')}. Disable those that you do not need in the setting "tools", or raise context_tokens.`,
      );
    const own = [
      ...READING_TOOLS,
      ...EDITING_TOOLS,
      SHELL_TOOL,
      ASKING_TOOL,
      BOARD_TOOL,
      REMEMBERING_TOOL,
      delegateTool(extensions.roles, this),
    ];
    return [...usable([...own, ...(loadable.length > 0 ? [skillTool(loadable)] : [])]), ...fitting];
  }

  /** Adds up the tokens, and keeps Drift's own words with the conversation. A sub-agent's usage comes without a window. */
  private noted(event: AgentEvent): AgentEvent {
    if (event.type === 'usage') {
      this.usage = { ...(event.window > 0 ? event : this.usage), total: this.usage.total + event.tokens };
      return { type: 'usage', ...this.usage };
    }
    const last = this.chat.entries.at(-1);
    if (last && (event.type === 'notice' || event.type === 'error' || event.type === 'tally')) {
      last.remarks = [...(last.remarks ?? []), event];
      this.save();
    }
    return event;
  }

  private save(shell?: CarriedState): void {
    if (shell) this.chat.folder = shell.cwd;
    try {
      saveChat(this.chat);
    } catch (error) {
      this.extensions.tellOnce(`The conversation could not be saved (${errorSentence(error)}).`);
    }
  }
}
