// Copying, moving, deleting and permissions.
import { basename, dirname, resolve } from 'node:path';
import { ancestors } from '../../core/paths.ts';
import type { Call, Family } from '../call.ts';
import { entryPath, exists } from '../locate.ts';
import type { Options } from '../options.ts';
import { isSecretPath } from '../secrets.ts';
import { after, concat, isExact, isKnown, literal, someName, type Value } from '../value.ts';

/** `rm -rf $DIR/*` with DIR unset is `rm -rf /*`. */
export function warnOfSlips(call: Call, targets: Value[]): void {
  for (const { ifEmpty, shown } of targets) {
    if (ifEmpty === undefined || !/^[/*]|\/\*?$/.test(ifEmpty)) continue;
    const message = `If a variable in ${shown} is empty, ${call.program} works on ${ifEmpty} instead. Safer: write it as \${NAME:?}.`;
    call.hazard('empty-variable', 'system', message);
  }
  const stray = targets.length > 1 ? targets.find(({ shown }) => /^(\/|\*|~\/?|\/\*)$/.test(shown)) : undefined;
  if (stray)
    call.hazard('stray-space', 'files', `${stray.shown} stands alone among the paths. Is the space beside it a slip?`);
}

/** The path that `source` gets when it is put into `folder`. */
export function placedIn(folder: Value, source: Value): Value {
  const name = isExact(source) ? literal(basename(source.text)) : someName(source.shown);
  const pattern = source.glob !== undefined && !source.deep ? { ...name, glob: basename(source.glob) } : name;
  return concat([folder, literal(folder.text.endsWith('/') ? '' : '/'), pattern]);
}

/** Pairs each source of cp, mv, ln or install with the path that it ends up at. */
function transfers(call: Call, options: Options): { source: Value; target: Value; intoFolder: boolean }[] {
  const folder = options.value('t target-directory');
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  const destination = folder ?? options.operands.at(-1);
  if (!destination) return [];
  const neverFolder = options.has('T no-target-directory');
  const intoFolder = !neverFolder && (folder !== undefined || sources.length > 1 || call.isFolder(destination));
  call.asksIf(options.has('i interactive'));
  if (options.has('u update')) call.ledger.effects.conditional = true;
  if (options.has('b backup S suffix parents'))
    call.writesInside(intoFolder ? destination : concat([destination, literal('/..')]));
  // `cp -r a b/` with no b makes b itself the copy.
  const path = call.pathOf(destination);
  const missing = call.ledger.world.replay && sources.length === 1 && path !== undefined && !call.ledger.isFolder(path);
  if (sources.length === 0 && destination.glob !== undefined)
    return [{ source: destination, target: destination, intoFolder: false }];
  return sources.map((source) => ({
    source,
    target: intoFolder && !missing ? placedIn(destination, source) : destination,
    intoFolder,
  }));
}

const TRANSFER_FLAGS = 't target-directory S suffix m mode o owner g group';

function copy(call: Call): void {
  const options = call.options(TRANSFER_FLAGS);
  if (call.program === 'install' && options.has('d directory')) return void call.files('create', options.operands);
  const tree = options.has('r R recursive a archive');
  for (const { source, target } of transfers(call, options)) {
    const [origin] = call.files('read', source, { tree });
    call.files(options.hasExactly('n no-clobber') ? 'create' : 'write', target, { tree, from: origin?.path });
    if (/^\/dev\/(null|zero)$/.test(source.text))
      call.hazard('empties-file', 'files', `${call.program} wipes the content of ${target.shown}.`);
    // BSD's cp takes `folder/` to mean what is in it.
    if (tree && process.platform === 'darwin' && source.text.endsWith('/')) call.writesInside(options.operands.at(-1));
  }
  if (options.operands.length === 1 && !isKnown(options.operands[0] as Value)) call.files('write', undefined);
}

function move(call: Call): void {
  const options = call.options(TRANSFER_FLAGS);
  const keeps = options.hasExactly('n no-clobber i interactive b backup') && !options.has('f force');
  const pairs = transfers(call, options);
  warnOfSlips(
    call,
    pairs.map(({ source }) => source),
  );
  if (options.operands.at(-1)?.text === '/dev/null')
    return void call.files('delete', options.operands.slice(0, -1), { tree: true });
  for (const { source, target, intoFolder } of pairs) {
    const wasFolder = isExact(source) && call.isFolder(source);
    const [origin] = call.files('move', source, { tree: true });
    const [placed] = call.files(keeps ? 'create' : 'write', target, { tree: true, noFollow: true, from: origin?.path });
    if (placed?.path && wasFolder) call.ledger.madeFolders.add(placed.path);
    if (origin?.path) call.ledger.moveTargets.delete(origin.path);
    if (!placed?.path || keeps || !isExact(target)) continue;
    const several = !intoFolder && (source.glob !== undefined || (!isKnown(source) && source.ifEmpty === undefined));
    if (several || call.ledger.moveTargets.has(placed.path)) {
      const message = `Several files are moved onto the one name ${target.shown}, and only the last survives. Safer: make the folder first and end its name with a slash, or use mv -n.`;
      call.hazard('many-onto-one', 'files', message);
    }
    call.ledger.moveTargets.add(placed.path);
  }
  if (pairs.length === 0 && options.operands.length > 0) call.files('move', options.operands);
}

function link(call: Call): void {
  const options = call.options(TRANSFER_FLAGS);
  if (options.operands.length === 1 && !options.has('t')) options.operands.push(literal('.'));
  // With -n, a link to a folder is replaced and not entered.
  if (options.has('n h no-dereference')) call.files('write', options.operands.at(-1), { noFollow: true });
  for (const { source, target } of transfers(call, options)) {
    const [made] = call.files(options.has('f force') ? 'write' : 'create', target, { noFollow: true });
    if (!made?.path || !isExact(source)) continue;
    const pointsAt =
      options.has('s symbolic') && !options.has('r relative')
        ? resolve(dirname(made.path), source.text)
        : call.pathOf(source);
    if (pointsAt) call.ledger.madeLinks.set(made.path, pointsAt);
  }
}

function makeFolder(call: Call): void {
  // `mkdir -p a/../b` makes a on its way.
  const withDetours = (operand: Value): Value[] => {
    const turns = isExact(operand) ? [...operand.text.matchAll(/(?<=[^./])\/\.\.(?=\/|$)/g)] : [];
    return [...turns.map(({ index }) => literal(operand.text.slice(0, index))), operand];
  };
  for (const { path, glob } of call.files('create', call.options('m mode').operands.flatMap(withDetours))) {
    if (path && !glob) for (const folder of [path, ...ancestors(path)]) call.ledger.madeFolders.add(folder);
  }
}

function permissions(call: Call): void {
  // A mode such as -x looks like a flag.
  const isMode = (arg: Value): boolean => /^(chmod|chattr)$/.test(call.program) && /^-[rwxXstai]+(,|$)/.test(arg.text);
  const options = call.options(
    'reference from m x M X',
    call.args.filter((arg) => !isMode(arg)),
  );
  const named = call.args.some(isMode) || options.has('reference') || call.program === 'setfacl';
  const setting = (call.args.find(isMode) ?? options.operands[0])?.text ?? '';
  const targets = options.operands.slice(named ? 0 : 1);
  const tree = options.has('R recursive');
  if (tree) warnOfSlips(call, targets);
  if (tree && options.has('L')) call.opaque('follows links out of the folder');
  const effects = call.files('alter', targets, { tree, noFollow: options.has('h no-dereference') });
  if (!/^chmod$/.test(call.program)) {
    // Undo restores neither extended attributes nor flags, and an owner only as root.
    if (!/^ch(own|grp)$/.test(call.program)) call.changes('system', 'changes attributes of files');
    return;
  }
  const many = tree && effects.some(({ glob }) => !/\.\w+$/.test(glob ?? ''));
  if (many && /^0*[0-3]?[0-7]{0,2}$|^0?[46][0-7]{2}$|^[au]?-\w*[rx]|^[au]?=$/.test(setting)) {
    call.destroys(
      'files',
      `${setting} on a whole tree locks you out of its folders`,
      'set folders and files apart with find -type',
    );
  } else if (many && /^0?[0-7]{2}[67]$|^(a|o|ugo|go)[+=]\w*w/.test(setting)) {
    call.destroys('files', `${setting} on a whole tree lets every user change it, and the old modes are lost`);
  } else if (
    effects.some(({ path }) => path === call.ledger.world.home || isSecretPath(path ?? '')) &&
    /^0*$|^0?[0-7]{2}[67]$/.test(setting)
  ) {
    call.destroys('files', `${setting} locks you out of something private, or opens it to every user`);
  } else if (/^[46][0-7]{3}$|^[ua]?\+\w*s/.test(setting))
    call.destroys('files', "makes a program run with its owner's rights");
}

function dd(call: Call): void {
  const operand = (key: string): Value[] =>
    call.args.filter((arg) => arg.text.startsWith(`${key}=`)).map((arg) => after(arg, key.length + 1));
  call.files('read', operand('if'));
  const noise = operand('if').some(({ text }) => /^\/dev\/(null|zero|u?random)$/.test(text));
  for (const { path, shown } of call.files('write', operand('of'))) {
    const makesScratchFile =
      operand('count').length > 0 && !call.words.some((word) => word.includes('notrunc')) && path && !exists(path);
    if (noise && (!makesScratchFile || !/swap|test|te?mp|zero|rand|dummy|\.(img|bin|dat|raw)$|file/i.test(shown))) {
      call.destroys('files', `overwrites ${shown} with filler`);
    }
  }
}

export const FILES: Family = {
  'rm unlink srm wipe rimraf': (call) => {
    const options = call.options();
    warnOfSlips(call, options.operands);
    // The last of these flags decides, as when an alias adds -i and the user -f.
    const last = options.flags.findLast(({ name }) => /^([fiI]|force|interactive)$/.test(name));
    call.asksIf(/^i/i.test(last?.name ?? '') && last?.value?.text !== 'never');
    call.files('delete', options.operands, { tree: options.has('r R recursive') || call.program === 'rimraf' });
    if (options.operands.length === 0) call.changes('files', 'deletes what it is given');
  },
  rmdir: (call) => {
    const options = call.options();
    const withParents = (operand: Value): Value[] => [
      operand,
      ...ancestors(`/${operand.text}`)
        .slice(0, -1)
        .map((path) => literal(path.slice(1))),
    ];
    call.files('delete', options.has('p parents') ? options.operands.flatMap(withParents) : options.operands, {
      lossless: true,
    });
  },
  shred: (call) => {
    const options = call.options('n iterations s size random-source');
    call.files('write', options.operands);
    if (options.has('u remove')) call.files('delete', options.operands);
    call.destroys('files', 'overwrites files so that they cannot be recovered');
  },
  'trash trash-put': (call) => {
    call.files('move', call.options().operands, { tree: true });
    call.changes('system', 'adds to the trash');
  },
  'trash-empty': (call) => call.destroys('system', 'empties the trash for good'),
  'cp install ditto': copy,
  mv: move,
  'ln link': link,
  'mkdir mkfifo': makeFolder,
  touch: (call) => {
    const options = call.options('t d date r reference A');
    const isThere = (operand: Value): boolean =>
      operand.glob !== undefined || exists(entryPath(call.pathOf(operand) ?? '/nowhere/x'));
    for (const operand of options.operands)
      call.files(isThere(operand) || options.has('c no-create') ? 'alter' : 'create', operand);
  },
  mktemp: (call) => {
    call.changes('files', 'makes a temporary file');
    const options = call.options('p suffix');
    const [template] = options.operands;
    const folder =
      options.value('p tmpdir') ??
      (template && !options.has('t') ? undefined : literal(call.ledger.world.env.TMPDIR || '/tmp'));
    const name = concat([literal(template?.text.replace(/X{3,}.*/, '') ?? 'tmp.'), someName('XXXXXX')]);
    call.output.text = folder ? concat([folder, literal('/'), name]) : name;
    if (!folder || options.has('p tmpdir')) call.files('create', call.output.text);
  },
  'truncate fallocate': (call) => {
    const options = call.options('s size r reference l length o offset');
    const grows =
      call.program === 'fallocate' ? !options.has('p z c') : /^[+>]/.test(options.value('s size')?.text ?? '');
    const [file] = call.files(grows ? 'edit' : 'write', options.operands);
    if (file && !grows) call.destroys('files', `cuts off the content of ${file.shown}`);
  },
  'chmod chown chgrp chattr chflags setfacl chcon': permissions,
  dd,
  'tee sponge': (call) => {
    const options = call.options();
    const appends = options.has('a append');
    call.output = { ...call.stdin };
    const [file] = call.files(appends ? 'edit' : 'write', options.operands);
    if (file && !appends && call.stdin.text?.text.trim() === '')
      call.hazard('empties-file', 'files', `${call.program} empties ${file.shown}.`);
  },
  'split csplit': (call) => {
    const options = call.options('a b C l n t f suffix-length bytes lines number prefix additional-suffix filter');
    const [input, second] = options.operands;
    const prefix = call.program === 'split' ? (second ?? literal('x')) : (options.value('f prefix') ?? literal('xx'));
    if (input) call.files('read', input);
    call.files('write', concat([prefix, someName('…')]));
    if (options.has('filter')) call.opaque();
  },
  'rename prename mmv': (call) => {
    const options = call.options();
    // Perl's rename evaluates its first argument, even in a dry run.
    call.opaque('works out the new names as it runs');
    if (!options.hasExactly('n nono no-act dry-run')) call.files('move', options.operands.slice(1), { tree: true });
  },
  'dos2unix unix2dos optipng jpegoptim mogrify strip': (call) => {
    call.files('edit', call.options('resize quality format').operands);
    if (call.program === 'mogrify') call.opaque('may write more files, under other names');
  },
  patch: (call) => {
    const options = call.options('p i d o input directory output');
    call.files('write', options.values('o output'));
    if (options.hasExactly('dry-run')) return;
    call.writesInside(options.value('d directory'));
    call.files(
      'edit',
      options.operands.slice(0, 1).flatMap((file) => [file, concat([file, literal('.'), someName('orig')])]),
    );
  },
  'fdupes jdupes rdfind': (call) => {
    const options = call.options();
    if (options.has('d delete') || call.mentions('-deleteduplicates'))
      call.files('delete', options.operands, { tree: true, partial: true });
    else if (call.program === 'rdfind' || !options.hasOnly('r recurse S size m summarize n noempty q 1'))
      call.opaque('may replace duplicates');
  },
  'vi vim nvim nano emacs ed ex pico micro hx': (call) => {
    call.files(
      'edit',
      call.options('c u S').operands.filter(({ text }) => !text.startsWith('+')),
    );
    call.opaque('is an editor, which can change any file');
  },
  sync: () => {},
};
