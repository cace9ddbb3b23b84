// What the model is told beside the request: the folder's summary, and what the request names that the summary lacks.
import { basename } from 'node:path';
import { shapeOf } from './data-schema.ts';
import { type FolderSummary, folderSummaryText } from './folder-summary.ts';
import { isSafeInPrompt, shownName } from './listing.ts';
import { describedFile, maySample, type Sample, sampleLines } from './sample-lines.ts';
import { isAkin, mostAlike, tellingWords, wordsOf } from './similarity.ts';

export interface Context {
  card: FolderSummary;
  /** The summary as this model may see it. */
  folderSummaryText: string;
  /** Lines that follow the request. */
  facts: string[];
  /** Only for a local model. */
  samples: Sample[];
  piped: string;
  /** Examples from Drift's records, such as the user's corrections to requests like this one. */
  learned?: { request: string; command: string }[];
  /** The last commands and output, if the request points at them. */
  terminal?: string;
}

const [MOST_SPELLED, MOST_GUESSED, MOST_WORDS, MOST_SAMPLES] = [4, 3, 40, 2];

const named = (label: string, names: string[]): string[] =>
  names.length > 0 ? [`(${label}: ${names.join(', ')})`] : [];

/** The real paths that the request spells out, whole or by their last part. Folders end in a slash. */
function spelledPaths(request: string, { isFolder, paths }: FolderSummary): string[] {
  const words = request.split(/[\s"'`,;()]+/).map((word) => word.replace(/[.?!:]$/, ''));
  const whole = words
    .filter((word) => /\w[./]\w|^[~.]*\/\w/.test(word))
    .slice(0, MOST_WORDS)
    .flatMap((word) => {
      const found = isFolder(word);
      return found === undefined ? [] : [word.replace(/^\.\/|\/$/g, '') + (found ? '/' : '')];
    });
  const isSaid = (name: string): boolean =>
    name.includes('.') &&
    !whole.some((path) => basename(path) === name) &&
    (name.includes(' ') ? request.includes(name) : words.includes(name));
  return [...new Set([...whole, ...paths.filter((path) => isSaid(basename(path)))])].slice(0, MOST_SPELLED);
}

function samplesFor(request: string, spelled: string[], { paths, startOf }: FolderSummary): Sample[] {
  const meant = spelled.some((path) => !path.endsWith('/')) ? spelled : [describedFile(request, paths) ?? []].flat();
  return meant
    .filter((path) => maySample(path) && isSafeInPrompt(path))
    .slice(0, MOST_SAMPLES)
    .map((path) => ({ path, lines: sampleLines(startOf(path), request, path) }))
    .filter(({ lines }) => lines.length > 0);
}

/** A remote model is told the columns or keys only of files that the request spells out, and no lines of any. */
export function contextFor(request: string, card: FolderSummary, piped: string, isRemote: boolean): Context {
  const text = folderSummaryText(card, !isRemote);
  const [shown, onCard] = [new Set(card.listing.shown), [...new Set(wordsOf(text))]];
  const spelled = spelledPaths(request, card);
  const answered = [...onCard, ...spelled.flatMap(wordsOf)];
  // A word that the summary has an answer to needs no other.
  const open = tellingWords(request)
    .filter((word) => word.length > 3 && !answered.some((other) => isAkin(word, other)))
    .slice(0, MOST_WORDS);
  const guessed = (names: string[]): string[] =>
    mostAlike(open, names, basename).filter(isSafeInPrompt).slice(0, MOST_GUESSED);
  const files = [...spelled, ...guessed(card.paths)].filter((path) => !shown.has(path) && isSafeInPrompt(path));
  const lacksShape = (path: string): boolean => isRemote || !card.shapes.has(path);
  const shapes = [...new Set([...spelled, ...(isRemote ? [] : files)])].filter(lacksShape).flatMap((path) => {
    const shape = shapeOf(path, card.startOf);
    return shape ? [`(${shownName(path)} has ${shape})`] : [];
  });
  const facts = [
    ...named('files', files.map(shownName)),
    ...shapes.slice(0, 2),
    ...named('branches', guessed(card.git?.branches ?? [])),
    ...named('project scripts', guessed(card.scripts)),
  ];
  return { card, folderSummaryText: text, facts, samples: isRemote ? [] : samplesFor(request, spelled, card), piped };
}
