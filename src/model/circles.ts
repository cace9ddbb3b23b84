import { type ChatRequest, isSmall, type Model, type Reply } from './model.ts';

const RUNS_IN_CIRCLES = /((?=.{0,8}[a-z]).{10,200}?)\1{4}$/s;

/** A small model that starts to repeat itself goes on to its limit. Its reply is ended there, as unfinished. */
export function chatUntilCircles(model: Model, request: ChatRequest): Promise<Reply> {
  if (!isSmall(model)) return model.chat(request);
  const stopper = new AbortController();
  let text = '';
  const onText = (soFar: string): void => {
    text = soFar;
    request.onText?.(soFar);
    if (RUNS_IN_CIRCLES.test(soFar.slice(-1000))) stopper.abort();
  };
  const signal = AbortSignal.any([stopper.signal, ...(request.signal ? [request.signal] : [])]);
  return model.chat({ ...request, signal, onText }).catch((error: unknown) => {
    if (!stopper.signal.aborted) throw error;
    return { text, finished: false };
  });
}
