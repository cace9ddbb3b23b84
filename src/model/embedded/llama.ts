// Runs a model through node-llama-cpp, inside the helper.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { CONTEXT_TOKENS, type Message } from '../model.ts';
import { startWith } from './prefix.ts';

export interface Completion {
  messages: Message[];
  max_tokens: number;
  temperature: number;
  top_p: number;
  stable_messages?: number;
  response_format?: { json_schema: { schema: object } };
}

export interface Outcome {
  finishReason: 'stop' | 'length';
  promptTokens: number;
  replyTokens: number;
}

export type Generate = (request: Completion, onText: (text: string) => void, signal: AbortSignal) => Promise<Outcome>;

export class PromptTooLong extends Error {}

function historyItem({ role, content }: Message): object {
  return role === 'assistant' ? { type: 'model', response: [content] } : { type: role, text: content };
}

/** The package is installed on first use, so it is imported by path and has no types here. */
export async function loadModel(engineEntry: string, modelFile: string, prefixFolder: string): Promise<Generate> {
  const { getLlama, LlamaChat } = await import(pathToFileURL(engineEntry).href);
  const gpu = process.platform === 'darwin' ? 'auto' : false;
  const llama = await getLlama({ gpu, build: 'never', skipDownload: true, progressLogs: false });
  // The default is at least four threads, which on fewer cores is hundreds of times slower.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  // For the CPU the weights are repacked, so mapping the file too would hold them twice.
  const model = await llama.loadModel({ modelPath: modelFile, useMmap: llama.gpu !== false });
  const context = await model.createContext({ contextSize: CONTEXT_TOKENS, threads: llama.maxThreads });
  // One sequence for all requests: the start that a prompt shares with the last one is not read again.
  const sequence = context.getSequence();
  const chat = new LlamaChat({ contextSequence: sequence });
  const historyOf = (messages: Message[]): object[] => [...messages.map(historyItem), { type: 'model', response: [] }];
  const tokensOf = (messages: Message[]): number[] =>
    chat.chatWrapper.generateContextState({ chatHistory: historyOf(messages) }).contextText.tokenize(model.tokenizer);
  const owner = `${engineEntry} ${llama.gpu} ${modelFile} ${statSync(modelFile).mtimeMs}`;

  return async (request, onText, signal) => {
    const { messages, stable_messages: stable } = request;
    const prompt = tokensOf(messages);
    const promptTokens = prompt.length;
    // The library would make room by silently dropping text.
    const room = context.contextSize - promptTokens - 1;
    if (room < 64) throw new PromptTooLong(`${promptTokens} tokens exceed the context size`);
    if (stable) {
      const alone = tokensOf(messages.slice(0, stable));
      const end = alone.findIndex((token, index) => token !== prompt[index]);
      await startWith(sequence, alone.slice(0, end), prefixFolder, owner);
    }
    const schema = request.response_format?.json_schema.schema;
    let replyTokens = 0;
    const { metadata } = await chat.generateResponse(historyOf(messages), {
      grammar: schema && (await llama.createGrammarForJsonSchema(schema)),
      maxTokens: Math.min(request.max_tokens, room),
      temperature: request.temperature,
      topP: request.top_p,
      repeatPenalty: false,
      // The same request should get the same answer, also when it is sampled.
      seed: 1,
      budgets: { thoughtTokens: 0 },
      onTextChunk: onText,
      onToken: (tokens: number[]): void => {
        replyTokens += tokens.length;
      },
      signal,
    });
    return {
      finishReason: metadata.stopReason === 'maxTokens' ? 'length' : 'stop',
      promptTokens,
      replyTokens,
    };
  };
}
