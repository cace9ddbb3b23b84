// Runs a model through node-llama-cpp, inside the helper.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { CONTEXT_TOKENS, type Message } from '../model.ts';
import type { Logprob } from '../providers/logprobs.ts';
import { keepBlanks } from './detokenize.ts';
import { startWith } from './prefix.ts';
import { weighedTokens } from './token-probabilities.ts';

export interface Completion {
  model: string;
  messages: Message[];
  /** With 0, the stable messages are only read. */
  max_tokens: number;
  temperature: number;
  top_p: number;
  logprobs?: boolean;
  stable_messages?: number;
  with_adapter?: boolean;
  window?: number;
  response_format?: { json_schema: { schema: object } };
}

interface Outcome {
  finishReason: 'stop' | 'length';
  promptTokens: number;
  replyTokens: number;
}

export interface ModelFiles {
  engineEntry: string;
  modelFile: string;
  adapterFile: string;
  prefixFolder: string;
}

export type Generate = (
  request: Completion,
  onText: (text: string, logprob?: Logprob) => void,
  signal: AbortSignal,
) => Promise<Outcome>;

export class PromptTooLong extends Error {}

/** The model goes on from a last message of its own. */
function historyOf(messages: Message[]): object[] {
  const items = messages.map(({ role, content }) =>
    role === 'assistant' ? { type: 'model', response: [content] } : { type: role, text: content },
  );
  return messages.at(-1)?.role === 'assistant' ? items : [...items, { type: 'model', response: [] }];
}

/** The package is installed on first use, so it is imported by path and has no types here. */
export async function loadModel({ engineEntry, modelFile, adapterFile, prefixFolder }: ModelFiles): Promise<Generate> {
  const { ChatMLChatWrapper, getLlama, LlamaChat, LlamaText } = await import(pathToFileURL(engineEntry).href);
  const gpu = process.platform === 'darwin' ? 'auto' : false;
  const llama = await getLlama({ gpu, build: 'never', skipDownload: true, progressLogs: false });
  // The default is at least four threads, which on fewer cores is hundreds of times slower.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  // For the CPU the weights are repacked, so mapping the file too would hold them twice.
  const model = await llama.loadModel({ modelPath: modelFile, useMmap: llama.gpu !== false });
  keepBlanks(model);

  /** The library opens every prompt with a start token, which the adapter never saw. */
  class AsTaught extends ChatMLChatWrapper {
    generateContextState(history: object): object {
      const state = super.generateContextState(history);
      return { ...state, contextText: LlamaText(state.contextText.values.slice(1)) };
    }
  }

  // One sequence for all requests: the start that a prompt shares with the last one is not read again.
  let open: { lora: string | undefined; contextSize: number; chat: InstanceType<typeof LlamaChat> } | undefined;
  const chatWith = async (lora: string | undefined, contextSize: number): Promise<InstanceType<typeof LlamaChat>> => {
    if (open && open.lora === lora && open.contextSize === contextSize) return open.chat;
    // An adapter belongs to a context, and two contexts would take twice the memory.
    await open?.chat.context.dispose();
    open = undefined;
    const context = await model.createContext({ contextSize, threads: llama.maxThreads, lora });
    const chatWrapper = lora ? new AsTaught() : 'auto';
    open = { lora, contextSize, chat: new LlamaChat({ contextSequence: context.getSequence(), chatWrapper }) };
    return open.chat;
  };

  return async (request, onText, signal) => {
    const { messages, stable_messages: stable, temperature } = request;
    const lora = request.with_adapter ? adapterFile : undefined;
    const window = Math.min(Math.max(request.window ?? 0, CONTEXT_TOKENS), model.trainContextSize);
    const chat = await chatWith(lora, window);
    const tokensOf = (some: Message[]): number[] =>
      chat.chatWrapper.generateContextState({ chatHistory: historyOf(some) }).contextText.tokenize(model.tokenizer);
    const prompt = tokensOf(messages);
    const outcome: Outcome = { finishReason: 'length', promptTokens: prompt.length, replyTokens: 0 };
    // The library would make room by silently dropping text.
    const room = window - prompt.length - 1;
    if (room < 64) throw new PromptTooLong(`${prompt.length} tokens exceed the context size`);
    if (stable) {
      const alone = tokensOf(messages.slice(0, stable));
      const end = alone.findIndex((token, index) => token !== prompt[index]);
      const files = [modelFile, ...(lora ? [lora] : [])].map((file) => `${file} ${statSync(file).mtimeMs}`);
      const owner = `${engineEntry} ${llama.gpu} ${files}`;
      await startWith(chat.sequence, end < 0 ? alone : alone.slice(0, end), { folder: prefixFolder, owner, signal });
    }
    const maxTokens = Math.min(request.max_tokens, room);
    if (maxTokens === 0 || signal.aborted) return outcome;

    // Only the library's chat can keep a model from thinking first.
    if (request.logprobs && !chat.chatWrapper.settings.segments?.thought) {
      for await (const { content, logprob, isEnd } of weighedTokens(chat.sequence, model, prompt, temperature)) {
        onText(content, logprob);
        if (isEnd) return { ...outcome, finishReason: 'stop' };
        if (++outcome.replyTokens >= maxTokens || signal.aborted) break;
      }
      return outcome;
    }
    const schema = request.response_format?.json_schema.schema;
    const { metadata } = await chat.generateResponse(historyOf(messages), {
      grammar: schema && (await llama.createGrammarForJsonSchema(schema)),
      maxTokens,
      temperature,
      topP: request.top_p,
      repeatPenalty: false,
      // The same request should get the same answer, also when it is sampled.
      seed: 1,
      budgets: { thoughtTokens: 0 },
      onTextChunk: onText,
      onToken: (tokens: number[]): void => {
        outcome.replyTokens += tokens.length;
      },
      signal,
    });
    return { ...outcome, finishReason: metadata.stopReason === 'maxTokens' ? 'length' : 'stop' };
  };
}
