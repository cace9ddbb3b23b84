// Which real files and folders the words of a request stand for.
import { basename, dirname, extname } from 'node:path';
import { names } from '../core/words.ts';
import { isAkin, terms } from './relevance.ts';

export interface Mention {
  /** The request's terms that name it. */
  terms: string[];
  /** Folders end in a slash. */
  paths: string[];
  /** For a mention of several files: patterns that match them. */
  globs?: string[];
  /** It means files by their type alone. */
  isType?: boolean;
}

/** They say what to do as often as they name a file, so they count only beside a telling word. */
export const WEAK = new Set(
  terms(`line size big large small last first latest old final commit branch project repo change count copy move delete
    remove rename add run total empty duplicate day week month year time date version text word only just up out back
    work open save print sort set top most than but keep everything stuff source code number column row git name type status id shell bash`),
);
const KINDS: [words: RegExp, extensions: string][] = [
  [/^(image|picture|photo|pic)$/, 'jpg jpeg png gif webp heic bmp tiff'],
  [/^(video|movie|clip)$/, 'mp4 mov mkv avi webm'],
  [/^(song|music|audio)$/, 'mp3 flac wav m4a ogg'],
  [/^spreadsheet$/, 'xlsx xls ods csv'],
  [/^installer$/, 'dmg pkg exe msi deb rpm appimage'],
  [/^python$/, 'py'],
  [/^javascript$/, 'js mjs cjs jsx'],
  [/^typescript$/, 'ts tsx'],
  [/^markdown$/, 'md'],
  [/^rust$/, 'rs'],
  [/^ruby$/, 'rb'],
  [/^(shell|bash)$/, 'sh'],
  [/^ya?ml$/, 'yml yaml'],
  [/^jpe?g$/, 'jpg jpeg'],
  [/^tarball$/, 'gz tgz tar'],
  [/^text$/, 'txt'],
];
const MOST_MENTIONS = 3;
const MOST_ALIKE = 3;

const extensionOf = (path: string): string => (path.endsWith('/') ? '' : extname(path).slice(1));
const stemOf = (path: string): string =>
  path.endsWith('/') ? basename(path) : basename(path).replace(/(?<=.)(\.(tar|log)(\.\d+)?)?\.\w+$/, '');

function extensionsFor(term: string): string[] {
  const [, others] = KINDS.find(([words]) => words.test(term)) ?? [];
  return [term, ...(others ? names(others) : [])];
}

const isOfType = (path: string, term: string): boolean => extensionsFor(term).includes(extensionOf(path).toLowerCase());

/** The start or the word that the names share, if one pattern can hold them all. */
function globFor(paths: string[], term: string): string[] | undefined {
  const only = (part: (path: string) => string | undefined): string | undefined =>
    new Set(paths.map(part)).size === 1 ? part(paths[0] ?? '') : undefined;
  const folder = only(dirname);
  const spelled = only((path) => new RegExp(term, 'i').exec(basename(path))?.[0]);
  if (folder === undefined || !spelled) return undefined;
  const start = paths.every((path) => basename(path).startsWith(spelled)) ? '' : '*';
  return [`${folder === '.' ? '' : `${folder}/`}${start}${spelled}*${only(extname) ?? ''}`];
}

function bestNamed(wanted: string[], paths: string[], isPlural: (term: string) => boolean): Mention | undefined {
  const telling = wanted.filter((term) => !WEAK.has(term) && !/^\d\d?$/.test(term));
  // A quick first sieve, because a folder can have thousands of names.
  const sieve = new RegExp(`(${telling.map((term) => term.slice(0, 4)).join('|') || '\\0'})[^/]*/?$`, 'i');
  const matches = paths
    .filter((path) => sieve.test(path))
    .flatMap((path) => {
      const own = terms(stemOf(path));
      const inName = wanted.filter((term) => own.some((other) => isAkin(term, other)));
      const core = inName.filter((term) => telling.includes(term));
      const around = terms(dirname(path));
      const beside = wanted.filter(
        (term) => !inName.includes(term) && (around.includes(term) || (isOfType(path, term) && !isPlural(term))),
      );
      const fit = core.length + 0.6 * (inName.length - core.length + beside.length);
      return core.length > 0
        ? [{ path, core, terms: [...inName, ...beside], fit, spare: own.length - inName.length }]
        : [];
    });
  const [best] = matches.sort((a, b) => b.fit - a.fit || a.spare - b.spare);
  if (!best) return undefined;
  const alike = matches.filter(({ fit, core }) => fit === best.fit && core.join() === best.core.join());
  const plural = best.core.find(isPlural);
  const files = alike.map(({ path }) => path).filter((path) => !path.endsWith('/'));
  const isGroup = plural && files.length > 1 && best.spare > 0;
  const globs = isGroup ? globFor(files, plural) : undefined;
  const closest = alike.filter(({ spare }) => spare === best.spare).map(({ path }) => path);
  return { terms: best.terms, paths: isGroup ? files : closest.slice(0, MOST_ALIKE), globs };
}

function ofType(term: string, paths: string[], isPlural: boolean): Mention | undefined {
  const ending = new RegExp(`[^/]\\.(${extensionsFor(term).join('|')})$`, 'i');
  const files = paths.filter((path) => ending.test(path));
  if (files.length === 0 || (!isPlural && WEAK.has(term))) return undefined;
  if (!isPlural && files.length <= 2) return { terms: [term], paths: files };
  if (!isPlural && term === 'log') return { terms: [term], paths: files.slice(0, MOST_ALIKE) };
  return { terms: [term], paths: files, globs: [...new Set(files.map((path) => `*${extname(path)}`))], isType: true };
}

/** `request` is without the paths that it spells out. Each of its words goes to one mention at most. */
export function mentionsIn(request: string, paths: string[]): Mention[] {
  const exact = request.split(/[\s"'`,]+/).flatMap((word): Mention[] => {
    const name = word.replace(/[.?]$/, '').toLowerCase();
    const found = /\.\w/.test(name) ? paths.filter((path) => basename(path).toLowerCase() === name) : [];
    return found.length > 0 ? [{ terms: terms(name), paths: found.slice(0, MOST_ALIKE) }] : [];
  });
  // What is quoted, newly named or a file name of its own is no description of an existing file.
  const described = request.replace(/\b(?:called|named) \S+|(?<!\S)(["']).+?\1|\S+\w\.\w+(?![\w(])/g, (found) => {
    const name = found.replace(/["']/g, '');
    return paths.some((path) => (basename(path) === name ? name !== found : path.endsWith(` ${name}`))) ? name : ' ';
  });
  const isPlural = (term: string): boolean =>
    new RegExp(`\\b${term}(e?s\\b| (files|scripts)\\b)|(^|[\\s*])\\.${term}\\b`, 'i').test(described);
  const [verb] = terms(described.split(' ', 1).join(''));
  let wanted = [...new Set(terms(described))].slice(0, 40);
  const mentions = exact;
  while (mentions.length < MOST_MENTIONS) {
    const named = bestNamed(wanted, paths, isPlural);
    if (!named) break;
    wanted = wanted.filter((term) => !named.terms.includes(term));
    const types = named.terms.filter((term) => isPlural(term) && paths.some((path) => extensionOf(path) === term));
    const isFolder = named.paths[0]?.endsWith('/') && !new RegExp(`\\.${types[0]}|${types[0]} files`).test(described);
    if (types.length === named.terms.length && !isFolder)
      mentions.push(...[ofType(types[0] ?? '', paths, true) ?? []].flat());
    else if (named.terms.join() !== verb) mentions.push(named);
  }
  // "The holiday pics" has named its file, and means no other images.
  if (mentions.some(({ paths: [path] }) => /\.(zip|t?gz|tar)$/.test(path ?? ''))) return mentions;
  const byType = wanted.filter((term) => term !== verb || isPlural(term));
  return [...mentions, ...byType.flatMap((term) => ofType(term, paths, isPlural(term)) ?? [])].slice(0, MOST_MENTIONS);
}
