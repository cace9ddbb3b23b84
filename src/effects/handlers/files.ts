// File tools whose effect depends on what is on the disk, or on the order of their arguments.
import { ancestors } from '../../core/paths.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { isDocument, warnOfPathMistakes } from '../calls/path-mistakes.ts';
import { exists } from '../files/locate.ts';
import { isSecretPath } from '../files/secrets.ts';
import { concat, isExact, literal, someName, UNKNOWN, type Value } from '../shell/value.ts';

/** The last of rm's -f and -i decides, as when an alias adds -i and the user -f. */
export function remove(call: Call, { reading }: Given): void {
  const last = reading.flags.findLast(({ option }) =>
    option?.spellings.some((name) => /^(-[fiI]|--interactive)$/.test(name)),
  );
  const [when] = last?.values ?? [];
  call.asksIf(/^--?i/i.test(last?.spelling ?? '') && (!when || reading.textOf(when) !== 'never'));
}

export function removeParents(call: Call, given: Given): void {
  const parentsOf = ({ text }: Value): Value[] =>
    ancestors(`/${text.slice(0, 4096)}`)
      .slice(0, -1)
      .map((path) => literal(path.slice(1)));
  call.files('delete', given.operands.flatMap(parentsOf), { lossless: true });
}

export function makeFolder(call: Call, given: Given): void {
  // `mkdir -p a/../b` makes a on its way.
  const withFoldersOnTheWay = (operand: Value): Value[] => {
    const turns = isExact(operand) ? [...operand.text.slice(0, 4096).matchAll(/(?<=[^./])\/\.\.(?=\/|$)/g)] : [];
    return [...turns.map(({ index }) => literal(operand.text.slice(0, index))), operand];
  };
  call.files('create', given.operands.flatMap(withFoldersOnTheWay), { folder: true });
}

export function touch(call: Call, given: Given): void {
  for (const operand of given.operands) {
    const path = call.pathOf(operand);
    const isThere =
      operand.glob !== undefined || (path !== undefined && call.collector.predicted.kindOf(path) !== 'missing');
    call.files(isThere || given.has('-c') ? 'alter' : 'create', operand, { noFollow: given.has('-h') });
  }
}

export function mktemp(call: Call, given: Given): void {
  const template = given.value('TEMPLATE');
  const usual =
    template && !given.has('-t', '--tmpdir') ? undefined : literal(call.collector.world.env.TMPDIR || '/tmp');
  const folder = given.value('FOLDER') ?? usual;
  const name = concat([literal(template?.text.replace(/X{3,}.*/, '') ?? 'tmp.'), someName('XXXXXX')]);
  call.output.text = folder ? concat([folder, literal('/'), name]) : name;
  if (folder !== usual || !folder) call.files('create', call.output.text);
}

export function permissions(call: Call, given: Given): void {
  const setting = given.value('MODE')?.text ?? '';
  const targets = given.values('FILE');
  const tree = given.has('-R');
  if (tree) warnOfPathMistakes(call, targets);
  const effects = call.files('alter', targets, { tree, noFollow: given.has('-h') });
  if (targets.length === 0) call.changes('files', 'changes the mode or owner of what it is given');
  if (setting === '') return;
  const many = tree && effects.some(({ glob }) => !/\.\w+$/.test(glob ?? ''));
  const isPrivate = effects.some(({ path }) => path === call.collector.world.home || isSecretPath(path ?? ''));
  if (many && setting.startsWith(UNKNOWN) && given.value('MODE')?.open && /chmod/.test(call.program))
    call.destroys('files', 'sets a mode on a whole tree that is known only when it runs, and the old modes are lost');
  else if (many && /^0*[0-3]?[0-7]{0,2}$|^0?[46][0-7]{2}$|^[au]?-\w*[rx]|^[au]?=$/.test(setting))
    call.destroys(
      'files',
      `${setting} on a whole tree locks you out of its folders. Safer: set folders and files apart with find -type`,
    );
  else if (many && /^0?[0-7]{2}[67]$|^(a|o|ugo|go)[+=]\w*w/.test(setting))
    call.destroys('files', `${setting} on a whole tree lets every user change it, and the old modes are lost`);
  else if (isPrivate && /^0*$|^0?[0-7]{2}[67]$|^(a|o|ugo|go)[+=]\w*w/.test(setting))
    call.destroys('files', `${setting} locks you out of something private, or opens it to every user`);
  else if (/^[46][0-7]{3}$|^[ua]?\+\w*s/.test(setting))
    call.destroys('files', "makes a program run with its owner's rights");
}

/** Filler of a stated size is how a test file is made, and counts as `>` does. Any other filler wipes what was there. */
export function dd(call: Call, given: Given): void {
  const source = given.value('INPUT')?.text ?? '';
  const makesFile =
    given.has('count') &&
    source !== '/dev/null' &&
    !given.values('CONVERSIONS').some(({ text }) => text.includes('notrunc'));
  for (const output of given.values('OUTPUT')) {
    const [file] = call.files('write', output);
    if (file && /^\/dev\/(null|zero|u?random)$/.test(source) && (!makesFile || isDocument(output)))
      call.destroys('files', `overwrites ${file.shown} with filler`);
    else if (file && output.text.startsWith(UNKNOWN) && output.glob === undefined)
      call.destroys('system', `overwrites ${file.shown}, which is known only when it runs and may be a disk`);
  }
}

export function tee(call: Call, given: Given): void {
  const appends = given.surelyHas('-a');
  call.output = { ...call.stdin };
  const [file] = call.files(appends ? 'edit' : 'write', given.operands);
  if (file && !appends && call.stdin.text?.text.trim() === '') call.hazard('empties-file', 'files', file.shown);
}

/** Making a new key is everyday work, and only replacing one that is there loses anything. */
export function overwritesKey(call: Call, given: Given): void {
  for (const key of given.values('KEY'))
    call.files(exists(call.pathOf(key) ?? '') ? 'write' : 'edit', [key, concat([key, literal('.pub')])]);
}
