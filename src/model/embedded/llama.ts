// Runs a model through node-llama-cpp, inside the helper.
import { availableParallelism } from 'node:os';
import { pathToFileURL } from 'node:url';
import { CONTEXT_TOKENS, type Message } from '../model.ts';

export interface Completion {
  messages: Message[];
  max_tokens: number;
  temperature: number;
  top_p: number;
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
export async function loadModel(engineEntry: string, modelFile: string): Promise<Generate> {
  const { getLlama, LlamaChat } = await import(pathToFileURL(engineEntry).href);
  const gpu = process.platform === 'darwin' ? 'auto' : false;
  const llama = await getLlama({ gpu, build: 'never', skipDownload: true, progressLogs: false });
  // The default is at least four threads, which on fewer cores is hundreds of times slower.
  llama.maxThreads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
  const model = await llama.loadModel({ modelPath: modelFile });
  const context = await model.createContext({ contextSize: CONTEXT_TOKENS, threads: llama.maxThreads });
  // One sequence for all requests: the start that a prompt shares with the last one is not read again.
  const sequence = context.getSequence();
  const chat = new LlamaChat({ contextSequence: sequence });

  return async (request, onText, signal) => {
    const chatHistory = [...request.messages.map(historyItem), { type: 'model', response: [] }];
    const promptTokens: number = chat.chatWrapper
      .generateContextState({ chatHistory })
      .contextText.tokenize(model.tokenizer).length;
    // The library would make room by silently dropping text.
    const room = context.contextSize - promptTokens - 1;
    if (room < 64) throw new PromptTooLong(`${promptTokens} tokens exceed the context size`);
    const schema = request.response_format?.json_schema.schema;
    const tokensBefore: number = sequence.tokenMeter.usedOutputTokens;
    const { metadata } = await chat.generateResponse(chatHistory, {
      grammar: schema && (await llama.createGrammarForJsonSchema(schema)),
      maxTokens: Math.min(request.max_tokens, room),
      temperature: request.temperature,
      topP: request.top_p,
      repeatPenalty: false,
      // The same request should get the same answer, also when it is sampled.
      seed: 1,
      budgets: { thoughtTokens: 0 },
      onTextChunk: onText,
      signal,
    });
    return {
      finishReason: metadata.stopReason === 'maxTokens' ? 'length' : 'stop',
      promptTokens,
      replyTokens: sequence.tokenMeter.usedOutputTokens - tokensBefore,
    };
  };
}
