// Where copies, moves and links end up.
import { basename, dirname } from 'node:path';
import { isWithin } from '../../core/paths.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { warnOfGlobDestination, warnOfPathMistakes } from '../calls/path-mistakes.ts';
import type { FileEffect } from '../effects.ts';
import { concat, isExact, isKnown, literal, someName, type Value } from '../shell/value.ts';

interface Transfer {
  source: Value;
  target: Value;
  intoFolder: boolean;
}

/** The path that `source` gets when it is put into `folder`. */
export function placedIn(folder: Value, source: Value): Value {
  const name = isExact(source) ? literal(basename(source.text)) : someName(source.shown);
  const pattern = source.glob !== undefined && !source.deep ? { ...name, glob: basename(source.glob) } : name;
  return concat([folder, literal(folder.text.endsWith('/') ? '' : '/'), pattern]);
}

const folderAround = (path: Value): Value =>
  isExact(path) ? literal(dirname(path.text)) : concat([path, literal('/..')]);

/** Pairs each source with the path that it ends up at. */
function transfers(
  call: Call,
  given: Given,
  overwrites: boolean,
  { operands = given.operands, entersLink = true } = {},
): Transfer[] {
  const folder = given.value('FOLDER');
  const sources = folder ? operands : operands.slice(0, -1);
  const destination = folder ?? operands.at(-1);
  if (!destination) return [];
  const replacesLink = !entersLink && call.collector.isLink(destination, call.shell);
  const intoFolder =
    !given.has('-T') && !replacesLink && (folder !== undefined || sources.length > 1 || call.isFolder(destination));
  if (overwrites && !folder) warnOfGlobDestination(call, destination, sources.length > 0);
  if (given.has('-b', '--backup', '--suffix', '--parents'))
    call.writesInside(intoFolder ? destination : folderAround(destination));
  // `cp -r a b/` with no b makes b itself the copy.
  const path = call.pathOf(destination);
  const missing =
    call.collector.world.replay && sources.length === 1 && path !== undefined && !call.collector.isFolder(path);
  if (sources.length === 0 && !folder && (destination.glob !== undefined || !isKnown(destination)))
    return [{ source: destination, target: destination, intoFolder: false }];
  return sources.map((source) => ({
    source,
    target: intoFolder && !missing ? placedIn(destination, source) : destination,
    intoFolder,
  }));
}

/** Lets later steps see a move or a copy, where both of its ends are known. */
function predict(
  call: Call,
  how: 'move' | 'copy',
  origin: FileEffect | undefined,
  placed: FileEffect | undefined,
): void {
  const { predicted, linkHazards, supposition } = call.collector;
  const isExactly = (end: FileEffect | undefined): end is FileEffect & { path: string } =>
    end?.path !== undefined && end.glob === undefined && !end.partial && !end.elsewhere;
  if (!isExactly(placed) || supposition) return;
  if (!isExactly(origin) || isWithin(placed.path, origin.path)) return void linkHazards.mayGainLinks(placed.path, call);
  if (placed.action === 'create' && predicted.kindOf(placed.path) !== 'missing') return;
  predicted[how](origin.path, placed.path);
  const kind = predicted.kindOf(placed.path);
  if (kind === 'link' || kind === 'folder') linkHazards.arrives(placed.path, kind, call);
  if (how === 'move' && isWithin(call.shell.cwd ?? '', origin.path)) call.shell.cwdUncertain = true;
}

/** The entry says `tree` if folders are copied too. */
export function copy(call: Call, given: Given, words: string[]): void {
  const tree = words.includes('tree');
  const keeps = given.surelyHas('-n');
  const pairs = transfers(call, given, !keeps && !given.has('-i'));
  for (const { source, target } of pairs) {
    const copiesLinks = (tree || given.has('-P', '-d')) && !given.has('-L', '-H');
    const [origin] = call.files('read', source, { tree, noFollow: copiesLinks });
    const throughLinks = tree && (!isExact(source) || call.isFolder(target));
    const [placed] = call.files(keeps ? 'create' : 'write', target, {
      tree,
      from: origin?.path,
      linkTo: given.has('-l') ? origin?.path : undefined,
      throughLinks,
      dereferences: tree && !copiesLinks,
    });
    if (given.has('-l', '-s') && placed?.path) call.collector.linkHazards.mayGainLinks(dirname(placed.path), call);
    if (copiesLinks) predict(call, 'copy', origin, placed);
    if (/^\/dev\/(null|zero)$/.test(source.text)) call.hazard('empties-file', 'files', target.shown);
  }
  if (pairs.length === 0) call.changes('files', 'copies what it is given');
}

export function move(call: Call, given: Given): void {
  const { operands } = given;
  const keeps = given.surelyHas('-n', '-i', '-b', '--backup') && !given.has('-f');
  const pairs = transfers(call, given, !keeps);
  const { collector } = call;
  warnOfPathMistakes(
    call,
    pairs.map(({ source }) => source),
  );
  if (operands.at(-1)?.text === '/dev/null') return void call.files('delete', operands.slice(0, -1), { tree: true });
  for (const { source, target, intoFolder } of pairs) {
    const [origin] = call.files('move', source, { tree: true });
    const [placed] = call.files(keeps ? 'create' : 'write', target, {
      tree: true,
      noFollow: true,
      from: origin?.path,
      manner: 'unlinks',
    });
    predict(call, 'move', origin, placed);
    if (origin?.path) collector.moveTargets.delete(origin.path);
    if (!placed?.path || keeps || !isExact(target)) continue;
    const several = !intoFolder && (source.glob !== undefined || (!isKnown(source) && source.ifEmpty === undefined));
    if (several || collector.moveTargets.has(placed.path)) call.hazard('many-onto-one', 'files', target.shown);
    if (!collector.supposition) collector.moveTargets.add(placed.path);
  }
  if (pairs.length === 0) call.files('move', operands);
}

export function link(call: Call, given: Given): void {
  const operands = given.operands;
  if (operands.length === 1 && !given.has('-t') && isExact(operands[0] as Value)) operands.push(literal('.'));
  // With -n, a link to a folder is replaced and not entered.
  if (given.has('-n')) call.files('write', operands.at(-1), { noFollow: true });
  for (const { source, target } of transfers(call, given, given.has('-f'), {
    operands,
    entersLink: !given.has('-n'),
  })) {
    const linkTo = given.has('-s') ? undefined : call.pathOf(source);
    const [made] = call.files(given.has('-f', '-i') ? 'write' : 'create', target, { noFollow: true, linkTo });
    if (!made?.path) continue;
    const { predicted, linkHazards } = call.collector;
    const pointsAt = given.has('-s') && !given.has('-r') ? source.text : call.pathOf(source);
    if (!isExact(source) || !pointsAt) linkHazards.mayGainLinks(dirname(made.path), call);
    else if (made.action === 'write' || predicted.kindOf(made.path) === 'missing') {
      predicted.makeLink(made.path, pointsAt);
      linkHazards.arrives(made.path, 'link', call);
    }
  }
}
