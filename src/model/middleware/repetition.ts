import { type ChatRequest, isSmall, type Model, type Reply } from '../model.ts';

const FIVE_TIMES_OVER = /((?=.{0,8}[a-z]).{10,60}?)\1{4}$/s;
/** Numbers and short words rightly come several times, as in a table. A ruled line has neither. */
const TWENTY_TIMES_OVER = /((?=.{0,3}[\p{L}\d]).{2,18}?)\1{19}$/su;
const LONG_OPTION = /(?<=\s)--[a-z][\w-]+=\S+(?=\s)/g;
const MOST_OF_ONE_OPTION = 12;

const PASSAGE = 240;

/** One option with ever new values, or with the same value for the third time. */
function repeatsAnOption(line: string): boolean {
  const options: string[] = line.match(LONG_OPTION) ?? [];
  const last = options.at(-1) ?? '';
  const alike = options.filter((option) => option.startsWith(last.replace(/=.*/, '=')));
  return (
    alike.length > MOST_OF_ONE_OPTION || (alike.length > 5 && alike.filter((option) => option === last).length > 2)
  );
}

/** A few words several times in a row, or a whole passage for the third time. */
function repeatsItself(text: string): boolean {
  const end = text.slice(-400);
  return (
    FIVE_TIMES_OVER.test(end) ||
    (TWENTY_TIMES_OVER.test(end) && !/(\w)\1{39}$/.test(end)) ||
    repeatsAnOption(text.slice(text.replaceAll('\\\n', '  ').lastIndexOf('\n') + 1)) ||
    (text.length > PASSAGE && text.split(text.slice(-PASSAGE)).length > 3)
  );
}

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
    if (!stopper.signal.aborted || request.signal?.aborted) throw error;
    return { text, finished: false, isRepetitive: true };
  });
}
