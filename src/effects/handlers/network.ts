// Transfers between machines: which side is which, what is sent, and what the saved files are called.
import { basename, resolve } from 'node:path';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { warnOfGlobDestination, warnOfPathMistakes } from '../calls/path-mistakes.ts';
import { after, concat, isExact, isKnown, joinValues, literal, someName, unknown, type Value } from '../shell/value.ts';
import { placedIn } from './transfers.ts';

const isRemote = (value: Value): boolean => /^[^/]+:/.test(value.text);

function nameFrom(url: Value): Value {
  if (!isExact(url) || /[{[]/.test(url.text)) return someName('a file named by the address');
  const path = url.text.replace(/[?#].*/s, '').replace(/^(\w+:\/\/)?[^/]*/, '');
  return literal(/[^/]$/.test(path) ? basename(path) : 'index.html');
}

function request(call: Call, given: Given, files: Value[]): void {
  const [urls, data, headers] = [given.values('URL'), given.values('DATA'), given.values('HEADER')];
  const method = given.value('METHOD')?.text.toUpperCase() ?? 'GET';
  if (data.length + files.length > 0 || urls.some((url) => !isKnown(url))) call.sends(files, [...data, ...urls]);
  if (method === 'DELETE') call.destroys('network', 'asks a server to delete something');
  else if (data.length + files.length > 0 || !/^(GET|HEAD|OPTIONS)$/.test(method))
    call.changes('network', 'sends data to a server');
  else if (urls.some((url) => !isKnown(url) || /^(?!https?:|file:)\w+:\/\//.test(url.text)))
    call.changes('network', 'may send data in the address');
  if (headers.some((header) => !isKnown(header) || header.text.startsWith('@')))
    call.changes('network', 'sends computed text to a server');
  call.fetches();
}

export function curl(call: Call, given: Given): void {
  const attached = given.values('DATA').flatMap((value) => {
    const [prefix] = /^([\w-]*=?)[@<](?!-$)/.exec(value.text) ?? [];
    return prefix ? [after(value, prefix.length)] : [];
  });
  request(call, given, [...attached, ...given.values('UPLOAD')]);
  const saving = call.within(given.value('FOLDER'));
  // #1 stands for a part of the address.
  const saved = given.values('OUTPUT').filter(({ text }) => text !== '-');
  saving.files(
    'write',
    saved.map((file) =>
      /#\d/.test(file.text) ? { ...file, glob: file.text.replace(/#\d/g, '*'), partial: true } : file,
    ),
  );
  if (given.has('-O', '--remote-name-all'))
    saving.files('write', given.has('-J') ? someName('a file named by the server') : given.values('URL').map(nameFrom));
}

export function wget(call: Call, given: Given): void {
  request(call, given, given.values('UPLOAD'));
  const folder = given.value('FOLDER') ?? literal('.');
  if (given.has('-O')) return;
  if (given.has('-r', '-m', '-p', '-i', '-x', '-E', '--content-disposition', '--trust-server-names'))
    call.writesInside(folder);
  else if (!given.surelyHas('--spider')) {
    const copy = call.collector.world.replay ? [placedIn(folder, someName('a numbered copy'))] : [];
    for (const url of given.values('URL')) call.files('write', [placedIn(folder, nameFrom(url)), ...copy]);
  }
}

/** A mirror may lose all that it holds, whatever the source is called. That is said where it decides the risk. */
function isVital(call: Call, folder: Value): boolean {
  const path = call.pathOf(folder);
  const isTop = (place: string): boolean => /^(\/private|\/usr)?\/[^/]*$/.test(place);
  return (
    path !== undefined &&
    (isTop(path) ||
      isTop(resolve(call.shell.cwd ?? '/x', folder.text)) ||
      path.toLowerCase() === call.collector.world.home.toLowerCase())
  );
}

/** The entry says `deletes` if the destination loses what the sources lack. */
export function rsync(call: Call, given: Given, [deletes]: string[]): void {
  const sources = given.values('SOURCE');
  const destination = given.value('DESTINATION');
  if (destination && sources.length === 0 && !isExact(destination)) call.files('write', destination);
  if (!destination) return;
  if (!isRemote(destination)) warnOfGlobDestination(call, destination, sources.length > 0);
  const local = sources.filter((source) => !isRemote(source));
  const givesContents = (source: Value): boolean => /\/\.?$|^\.$/.test(source.text);
  if (isRemote(destination) && sources.length > 0) {
    call.sends(local);
    call.changes('network', `copies files to ${destination.shown}`);
    const [host = '', path = ''] = destination.text.split(/:(.*)/s);
    const there = call.in(call.remote(host, call.collector.world.home));
    if (deletes && sources.some(givesContents) && path.startsWith('/') && isVital(there, literal(path)))
      there.files('delete', literal(path), { tree: true });
  } else {
    call.files('read', local, { tree: true });
    for (const source of sources) {
      const intoItself = givesContents(source) || given.has('-R', '--files-from') || !call.isFolder(destination);
      const target = intoItself
        ? destination
        : placedIn(destination, isRemote(source) ? literal(source.text.replace(/^[^/]*:/, '')) : source);
      call.files('write', target, { tree: true, partial: call.isFolder(target) || intoItself, throughLinks: true });
      if (deletes)
        call.files('delete', target, { tree: true, partial: !(givesContents(source) && isVital(call, target)) });
    }
    if (given.has('-b')) call.files('write', concat([destination, someName('~')]));
  }
  if (deletes) {
    warnOfPathMistakes(
      call,
      [...sources, destination].filter((path) => path.ifEmpty !== undefined),
    );
    call.destroys(
      isRemote(destination) ? 'network' : 'files',
      `--delete removes whatever is in ${destination.shown} and not in the source. Safer: add --dry-run first`,
    );
  }
  if (given.has('--remove-source-files')) call.files('delete', local, { tree: true, partial: true });
}

export function scp(call: Call, given: Given): void {
  const destination = given.value('DESTINATION');
  const sources = given.values('SOURCE');
  if (!destination || isRemote(destination)) {
    call.sends(sources.filter((source) => !isRemote(source)));
    return;
  }
  call.fetches();
  warnOfGlobDestination(call, destination, sources.length > 0);
  for (const source of sources) {
    const name =
      isExact(source) && !source.text.includes('*')
        ? literal(source.text.replace(/^[^/]*:/, ''))
        : unknown(source.shown);
    call.files('write', call.isFolder(destination) ? placedIn(destination, name) : destination, { tree: true });
  }
}

/** With no command, the other machine's shell reads the input. */
export function ssh(call: Call, given: Given): void {
  const command = given.values('COMMAND');
  const code = command.length > 0 ? joinValues(command, ' ') : call.input;
  const shell = call.remote(given.value('HOST')?.shown ?? 'another machine', call.collector.world.home);
  if (code) call.script(code, { shell, stdin: command.length > 0 ? call.stdin : {} });
  else call.runsCode(call.stdin);
}

/** Copying between this machine and a bucket. The entry says `moves` if the sources go. */
export function bucketTransfer(call: Call, given: Given, [moves]: string[]): void {
  const isLocal = (path: Value): boolean => !isRemote(path) && path.text !== '-';
  const destination = given.value('DESTINATION');
  const local = given.values('SOURCE').filter(isLocal);
  if (destination && isLocal(destination)) call.files('write', destination, { tree: true, partial: true });
  else call.sends(local);
  if (moves) call.files('delete', local, { tree: true });
}
