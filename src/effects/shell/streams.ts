// Turning what one command prints into the arguments of another.
import type { EffectCollector } from '../collector.ts';
import { isExact, literal, type Stream, taintOf, unknown, type Value } from './value.ts';

/** The stream's text, where the command states it or the preview may look it up. */
export function streamText(stream: Stream, collector: EffectCollector): Value | undefined {
  const { rerun, text } = stream;
  if (text && (isExact(text) || !rerun)) return { ...text, ...taintOf([stream, text]) };
  const replayed =
    rerun && collector.world.replay && !collector.mayHaveChanged(rerun.sources)
      ? collector.world.replay(rerun.command)
      : undefined;
  // NUL is our mark for the unknown, so a NUL-separated list is carried with another separator.
  return replayed === undefined ? text : literal(replayed.replaceAll('\0', RECORD_END));
}

export const RECORD_END = '\uffff';

/** The items that a reader gets when it splits the stream at `separator`. */
export function itemsOf(stream: Stream, separator: RegExp, collector: EffectCollector): readonly Value[] {
  const text = streamText(stream, collector);
  const items = text && isExact(text) ? text.text.split(separator).filter(Boolean) : undefined;
  if (items && collector.canAfford(items.length * 8)) return items.map(literal);
  return stream.paths ?? [text?.glob === undefined ? unknown('the files whose names are piped in', stream) : text];
}
