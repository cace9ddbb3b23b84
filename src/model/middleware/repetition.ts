import { type ChatRequest, isSmall, type Model, type Reply } from '../model.ts';

const FIVE_TIMES_OVER = /((?=.{0,8}[a-z]).{10,60}?)\1{4}$/s;
/** Numbers and short words rightly come several times, as in a table. A ruled line has neither. */
const TWENTY_TIMES_OVER = /((?=.{0,3}[\p{L}\d]).{2,18}?)\1{19}$/su;
const LONG_OPTION = /(?<=\s)--[a-z][\w-]+=\S+(?=\s)/g;
const MOST_OF_ONE_OPTION = 12;

const PASSAGE = 240;
const [LONGEST_COUNT, MOST_NUMBERS_IN_AN_ITEM] = [30, 3];

/** One option with ever new values, or with the same value for the third time. */
function repeatsAnOption(line: string): boolean {
  const options: string[] = line.match(LONG_OPTION) ?? [];
  const last = options.at(-1) ?? '';
  const alike = options.filter((option) => option.startsWith(last.replace(/=.*/, '=')));
  return (
    alike.length > MOST_OF_ONE_OPTION || (alike.length > 5 && alike.filter((option) => option === last).length > 2)
  );
}

/** How many items at the end differ only in numbers that go up or down evenly, as in "a1, a2, a3". */
function countAtEnd(text: string): number {
  // The last number may not be whole yet.
  const items = [...text.slice(-8000).matchAll(/(\d+)(\D+)(?=\d)/g)].reverse();
  const lengthAt = (width: number): number => {
    const stepAt = (index: number): number => Number(items[index]?.[1]) - Number(items[index + width]?.[1]);
    const end = items.findIndex(
      (item, index) => item[2] !== items[index + width]?.[2] || stepAt(index) !== stepAt(index % width),
    );
    return end / width;
  };
  return Math.max(...Array.from({ length: MOST_NUMBERS_IN_AN_ITEM }, (_, index) => lengthAt(index + 1)));
}

/** Whoever asks for "1 to 100" gets that many. */
function longestCountFor({ messages }: ChatRequest): number {
  const asked = messages.findLast(({ role }) => role === 'user')?.content.slice(-300) ?? '';
  return Math.max(LONGEST_COUNT, ...(asked.match(/\d+/g) ?? []).map(Number));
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
  const longestCount = longestCountFor(request);
  let text = '';
  const onText = (soFar: string): void => {
    text = soFar;
    request.onText?.(soFar);
    if (repeatsItself(soFar) || countAtEnd(soFar) > longestCount) stopper.abort();
  };
  const signal = AbortSignal.any([stopper.signal, ...(request.signal ? [request.signal] : [])]);
  return model.chat({ ...request, signal, onText }).catch((error: unknown) => {
    if (!stopper.signal.aborted || request.signal?.aborted) throw error;
    return { text, finished: false, isRepetitive: true };
  });
}
