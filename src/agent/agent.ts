// The user's agent: one conversation, and a turn of it for each message.

import { Cancelled, DriftError, errorSentence } from '../core/errors.ts';
import { count, listed } from '../core/words.ts';
import { projectRoot } from '../effects/world.ts';
import type { Model } from '../model/model.ts';
import { advise } from '../model/selection/advice.ts';
import { connect } from '../model/selection/connect.ts';
import { isProfile } from '../model/selection/profiles.ts';
import type { CarriedState } from '../runner/shell.ts';
import type { Consent, Session } from '../workflow/front.ts';
import { unattended } from '../workflow/unattended.ts';
import { type Chat, type ChatRecord, saveChat } from './chats.ts';
import type { AgentEvent, AgentFront } from './events.ts';
import type { Extensions } from './extensions/extensions.ts';
import { named, skillStartedBy, skillTool } from './extensions/skills.ts';
import { GENERAL, type Role, toolsOf } from './extensions/sub-agents.ts';
import { work } from './loop.ts';
import { ModelSession } from './model/model-session.ts';
import { catalogue, situation, withAttachments } from './model/prompt.ts';
import { policyOf } from './permissions/policy.ts';
import { ASKING_TOOL } from './tools/asking.ts';
import { delegateTool, type Parent } from './tools/delegation.ts';
import { EDITING_TOOLS } from './tools/editing.ts';
import { REMEMBERING_TOOL } from './tools/facts.ts';
import { READING_TOOLS } from './tools/reading.ts';
import { SHELL_TOOL } from './tools/shell.ts';
import { BOARD_TOOL } from './tools/task-board.ts';
import type { Tool } from './tools/tool.ts';
import { Turn } from './turn.ts';
import { changeSummaryOf } from './turn-changes.ts';
import { noticesOfUndos } from './undo.ts';
import { workspace } from './workspace.ts';

export type Outcome = 'answered' | 'failed' | 'cancelled';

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
  private model: Model | undefined;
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
    this.shell = { cwd: session.world.cwd, env: process.env, functions: [], definitions: '' };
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

  /** A named agent's own profile comes before `usual`, unless the user has just chosen that. Returns the one in use. */
  async use(usual: Model, isChosen: boolean = false): Promise<Model> {
    const { role } = this;
    this.model = usual;
    const model = isChosen ? usual : await this.modelFor(role);
    this.engine = new ModelSession(model, await model.abilities(), this.session.settings, this.front);
    this.model = model;
    advise(model, 'chat', this.session.settings, this.session.front);
    return model;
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
  async respond(typed: string, signal: AbortSignal, preface: string = ''): Promise<Outcome> {
    this.front.emit({ type: 'user', text: typed });
    const { chat, root, session, front } = this;
    if (!chat.board || chat.board.tasks.every(({ status }) => status === 'done'))
      chat.board = { notes: [], ...chat.board, tasks: [] };
    const turn = new Turn(chat.board, { ...this.consent, isAuto: this.isAuto }, () => this.save());
    const news = noticesOfUndos(chat);
    if (news) chat.entries.push({ role: 'user', content: `(${news})`, typed: '' });
    const before = chat.entries.length;
    try {
      const { engine } = this;
      if (!engine) throw new DriftError('No model is connected.');
      const { room } = engine;
      const tools = await this.tools(engine, typed, signal);
      const place = workspace({ root, front, query: typed, room, signal, tools, turn, shell: this.shell }, session);
      const message = withAttachments(typed, place.session.world, room, (text) => this.say(text));
      const entry: ChatRecord = {
        role: 'user',
        content: preface ? `${preface}\n\n${message}` : message,
        typed,
        runs: turn.runs,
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
      }).finally(() => {
        this.shell = place.shell;
      });
      if (stop) this.say(stop);
      return stop ? 'failed' : 'answered';
    } catch (error) {
      const isCancelled = error instanceof Cancelled || signal.aborted;
      front.emit(isCancelled ? { type: 'notice', text: 'Cancelled.' } : { type: 'error', text: errorSentence(error) });
      return isCancelled ? 'cancelled' : 'failed';
    } finally {
      if (chat.entries.length > before + 1) front.emit(changeSummaryOf(turn, session.world));
    }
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

  private save(): void {
    try {
      saveChat(this.chat);
    } catch (error) {
      this.extensions.tellOnce(`The conversation could not be saved (${errorSentence(error)}).`);
    }
  }
}
