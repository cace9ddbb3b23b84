import { type ChatRequest, isSmall, type Model, type Reply } from '../model.ts';

const FIVE_TIMES_OVER = /((?=.{0,8}[a-z]).{10,60}?)\1{4}$/s;

const PASSAGE = 240;

/** A few words five times in a row, or a whole passage for the third time. */
const repeatsItself = (text: string): boolean =>
  FIVE_TIMES_OVER.test(text.slice(-400)) || (text.length > PASSAGE && text.split(text.slice(-PASSAGE)).length > 3);

/** A small model that starts to repeat itself goes on to its limit. Its reply is ended there, as unfinished. */
export function chatUntilRepetition(model: Model, request: ChatRequest): Promise<Reply> {
  if (!isSmall(model)) return model.chat(request);
  const stopper = new AbortController();
  let text = '';
  const onText = (soFar: string): void => {
    text = soFar;
    request.onText?.(soFar);
    if (repeatsItself(soFar)) stopper.abort();
  };
  const signal = AbortSignal.any([stopper.signal, ...(request.signal ? [request.signal] : [])]);
  return model.chat({ ...request, signal, onText }).catch((error: unknown) => {
    if (!stopper.signal.aborted) throw error;
    return { text, finished: false };
  });
}
