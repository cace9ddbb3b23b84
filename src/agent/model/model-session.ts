// The model's side of a conversation: how it calls tools, what fits its window, and one reply at a time.
import { v4 as uuid } from 'uuid';
import type { Settings } from '../../config/schema.ts';
import { DriftError } from '../../core/errors.ts';
import { CHARS_PER_TOKEN, type TokenBudget, tokenBudgetOf } from '../../model/context-window.ts';
import { chatUntilRepetition } from '../../model/middleware/repetition.ts';
import { type Abilities, type Echo, isSmall, type Model, type Reply, type ToolCall } from '../../model/model.ts';
import { ModelError } from '../../model/transport/failures.ts';
import type { Thread } from '../chats.ts';
import type { AgentFront } from '../events.ts';
import { fencedCommands } from './code-blocks.ts';
import { type Briefing, type Calling, messagesOf } from './prompt.ts';
import { estimatedTokens, summarise } from './summary.ts';
import { beforeCalls, MARK, writtenCalls } from './text-tool-calls.ts';

export interface Answer {
  text: string;
  calls: ToolCall[];
  areFenced: boolean;
  echo: Echo | undefined;
}

const LONGEST_RESULT = 20_000;
/** The share of the prompt's room at which older entries are summarised. */
const FULL = 0.85;

/** Nine letters and digits, which is all that some servers take. */
const newCallId = (): string => uuid().replaceAll('-', '').slice(0, 9);

/** Ollama gives calls no ids, and other servers use the same ones in every reply. */
function withOwnIds(calls: ToolCall[], { entries }: Thread): ToolCall[] {
  const taken = new Set(['', ...entries.map(({ answers }) => answers?.id)]);
  return calls.map((call) => {
    const id = taken.has(call.id) ? newCallId() : call.id;
    taken.add(id);
    return { ...call, id };
  });
}

function whyUnfinished({ isCapped, isRepetitive }: Reply): DriftError {
  const [cause, mend] = isCapped
    ? ['The reply was cut off at its limit of tokens', 'Ask for less at a time.']
    : isRepetitive
      ? ['Drift stopped a reply that only repeated itself', 'Ask in other words, or try /stronger.']
      : [
          "The model's server broke off its reply, or the connection to it was lost",
          'Check the server, and try again.',
        ];
  return new DriftError(`${cause}, so nothing in the reply was run.`, mend);
}

export class ModelSession {
  readonly model: Model;
  private readonly settings: Settings;
  private readonly front: AgentFront;
  private readonly thinks: boolean;
  private calling: Calling;
  /** The model has shown that it calls tools, so a code block of its is only an example. */
  private hasCalled = false;
  private marksCalls = false;
  private budget: TokenBudget;
  /** By how much the server's last count of the prompt exceeded the estimate. */
  private surplus = 0;

  constructor(model: Model, { tools, thinks, window }: Abilities, settings: Settings, front: AgentFront) {
    this.model = model;
    this.settings = settings;
    this.front = front;
    this.thinks = thinks;
    this.budget = tokenBudgetOf(settings.context_tokens || window);
    const guess = isSmall(model) ? 'fences' : tools === undefined ? 'either' : tools ? 'native' : 'text';
    this.calling = settings.tool_calls === 'auto' ? guess : settings.tool_calls;
  }

  /** The most characters that the descriptions of the servers' tools can have together. */
  get roomForTools(): number {
    return (this.budget.promptTokens * CHARS_PER_TOKEN) / 2;
  }

  /** The most characters that one result or attachment can have. */
  get room(): number {
    return Math.min(Math.floor((this.budget.promptTokens * CHARS_PER_TOKEN) / 4), LONGEST_RESULT);
  }

  canHold(message: string): boolean {
    return estimatedTokens(message) <= this.budget.promptTokens;
  }

  /** `onBreak` gets the text of a reply that did not come to its end. */
  async reply(chat: Thread, briefing: Briefing, signal: AbortSignal, onBreak: (text: string) => void): Promise<Answer> {
    let said = '';
    const onText = (answer: string): void => {
      if (answer !== said) this.front.emit({ type: 'text', text: answer });
      said = answer;
    };
    try {
      const reply = await this.ask(chat, briefing, signal, (soFar) => onText(beforeCalls(soFar)), true);
      const { text, calls } = reply.calls
        ? { text: reply.text, calls: reply.calls }
        : writtenCalls(
            reply.text,
            briefing.tools.map(({ spec }) => spec),
            this.marksCalls,
          );
      onText(text);
      if (!reply.finished) throw whyUnfinished(reply);
      this.marksCalls ||= calls.length > 0 && (reply.calls !== undefined || MARK.test(reply.text));
      this.hasCalled ||= calls.length > 0;
      if (this.hasCalled && this.calling === 'either') this.calling = 'native';
      const mayFence = this.calling === 'fences' || (this.calling !== 'native' && !this.hasCalled);
      const readsFences = calls.length === 0 && mayFence && briefing.tools.some(({ name }) => name === 'shell');
      const fenced = (readsFences ? fencedCommands(said) : []).map((command) => ({
        id: '',
        name: 'shell',
        arguments: JSON.stringify({ command }),
      }));
      return { text: said, calls: withOwnIds([...calls, ...fenced], chat), areFenced: readsFences, echo: reply.echo };
    } catch (error) {
      if (said) onBreak(said);
      throw error;
    } finally {
      this.front.emit({ type: 'replied' });
    }
  }

  private async makeRoom(chat: Thread, signal: AbortSignal): Promise<boolean> {
    if (!(await summarise(chat, this.model, this.budget, signal))) return false;
    this.front.emit({
      type: 'notice',
      text: "The earlier part of the conversation was summarised, to fit the model's window.",
    });
    this.surplus = 0;
    return true;
  }

  private async ask(
    chat: Thread,
    briefing: Briefing,
    signal: AbortSignal,
    onText: (text: string) => void,
    mayShrink: boolean,
  ): Promise<Reply> {
    const { settings, budget } = this;
    const tools = /native|either/.test(this.calling) ? briefing.tools.map(({ spec }) => spec) : [];
    const messages = messagesOf(chat, this.calling, briefing);
    const estimate = estimatedTokens([messages, tools]);
    if (mayShrink && estimate + this.surplus > budget.promptTokens * FULL && (await this.makeRoom(chat, signal)))
      return this.ask(chat, briefing, signal, onText, false);
    let thought = '';
    try {
      const reply = await chatUntilRepetition(this.model, {
        messages,
        tools: tools.length > 0 ? tools : undefined,
        window: budget.window,
        think: this.thinks,
        isWatched: true,
        maxTokens: budget.replyTokens,
        temperature: settings.temperature,
        topP: settings.top_p,
        signal,
        onText,
        onThinking: (text) => {
          if (text !== thought) this.front.emit({ type: 'thinking', text });
          thought = text;
        },
      });
      const { prompt = estimate, reply: written = estimatedTokens(reply.text) } = reply.usage ?? {};
      this.surplus = Math.max(0, prompt - estimate);
      this.front.emit({ type: 'usage', tokens: prompt + written, window: budget.window, total: prompt + written });
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      if (this.calling === 'either' && error.kind === 'server' && /\btool/i.test(error.message)) {
        this.calling = 'text';
        return this.ask(chat, briefing, signal, onText, mayShrink);
      }
      if (error.kind !== 'too-long') throw error;
      // The window is smaller than it seemed.
      this.budget = tokenBudgetOf(Math.min(estimate, budget.window));
      if (!mayShrink || !(await this.makeRoom(chat, signal))) throw error;
      return this.ask(chat, briefing, signal, onText, false);
    }
  }
}
