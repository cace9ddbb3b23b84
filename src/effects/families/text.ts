// Tools that take a small program of their own: sed, awk, jq and yq.
import type { Call, Family } from '../call.ts';
import { commandLine } from '../quote.ts';
import { concat, isExact, isKnown, literal, type Value } from '../value.ts';

const MOST_DIFFS = 100;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/(?:\\.|[^/\\\n])*/[IM]*)`;
/** One sed command that neither writes a file nor runs a program. */
const SED_HARMLESS = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}\s*(?:,\s*${SED_ADDRESS})?)?[\s!]*(?:` +
    String.raw`[sy](?<mark>[^\\\n])(?:(?:\\[^]|(?!\k<mark>)[^\\])*\k<mark>){2}[gpiImM\d]*(?=[\s;}]*(?:$|[;}\n]))` +
    String.raw`|[{}pPdDnNgGhHxz=F]|[qQl]\s*\d*|[:btT][ \w]*|[aicrR#].*|$)`,
  'y',
);

/** The rest of a sed script, from its first command that is not known to be harmless. */
function unprovedPart(script: string): string {
  let at = 0;
  while (at < script.length) {
    SED_HARMLESS.lastIndex = at;
    if (!SED_HARMLESS.exec(script)?.[0]) break;
    at = SED_HARMLESS.lastIndex;
  }
  return script.slice(at);
}

function sed(call: Call): void {
  // BSD's -i takes its suffix as the next argument.
  const isBsdSuffix = (arg: Value, index: number): boolean =>
    /^-\w*i$/.test(call.args[index - 1]?.text ?? '') && /^(\.\w+)?$/.test(arg.text);
  const bsdSuffix = call.args.find(isBsdSuffix);
  const options = call.options(
    'e expression f file l i? I?',
    call.args.filter((arg) => arg !== bsdSuffix),
  );
  const scripts = options.has('e expression f file') ? options.values('e expression') : options.operands.slice(0, 1);
  const files = options.operands.filter((operand) => !scripts.includes(operand));
  if (options.has('f file')) call.opaque('runs a script file');
  for (const script of scripts) {
    const rest = script && isKnown(script) ? unprovedPart(script.text) : '?';
    const [, written] = /[wW] +(\S.*)$/.exec(rest.slice(0, 2000)) ?? [];
    if (written) call.files('write', literal(written));
    if (rest) call.opaque('has a script that may write files or run commands');
  }
  if (!options.has('i I in-place')) return void call.files('read', files);
  const sameWithoutWriting = [
    'sed',
    ...(options.has('n quiet silent') ? ['-n'] : []),
    ...(options.has('E r regexp-extended') ? ['-E'] : []),
  ];
  const replayable =
    call.ledger.effects.complete &&
    options.hasOnly('i n E r e in-place') &&
    scripts.every((script) => script && isExact(script));
  for (const file of files) {
    const path =
      replayable && call.ledger.world.replay && call.ledger.effects.files.length < MOST_DIFFS
        ? call.pathOf(file)
        : undefined;
    const becomes =
      path && !call.ledger.mayHaveChanged([path])
        ? commandLine([...sameWithoutWriting, ...scripts.flatMap((script) => ['-e', script?.text ?? '']), path])
        : undefined;
    call.files('edit', file, { becomes });
  }
  const suffix = bsdSuffix ?? options.value('i I in-place');
  if (suffix?.text) {
    if (/[*/]/.test(suffix.text)) call.opaque('puts its backups elsewhere');
    return void call.files(
      'write',
      files.map((file) => concat([file, suffix])),
    );
  }
  const program = scripts.map((script) => script?.text.trim()).join(';');
  if (
    /^((1,\$|\/(\.\*?|\^)\/) ?)?d$|^s(.)\^?\.\*\$?\4\4g?$/.test(program) ||
    (options.has('n quiet silent') && !/p/.test(program))
  ) {
    call.destroys('files', 'leaves the files that it edits empty', 'try it without -i first');
  }
}

function awk(call: Call): void {
  const options = call.leadingOptions('F v f i e l field-separator assign file include source');
  const programs = options.has('f file e source') ? options.values('e source') : options.operands.slice(0, 1);
  const files = options.operands.filter((operand) => !programs.includes(operand) && !/^\w+=/.test(operand.text));
  call.settle([
    ...files,
    ...options.values('v F').filter((value): value is Value => value !== undefined && !value.splits),
  ]);
  call.files(options.value('i include')?.text === 'inplace' ? 'edit' : 'read', files);
  if (
    !options.hasOnly('F v e field-separator assign source posix csv') &&
    options.value('i include')?.text !== 'inplace'
  ) {
    call.opaque('runs a script file, or writes one');
  }
  for (const program of programs) {
    const text = program?.text ?? '';
    // Strings and regular expressions are data. A slash starts one only where an operand may stand.
    const code = text.replace(/"(?:\\.|[^"\\\n])*"|(?<=(?:^|[~(,!&|{};\n])\s{0,8})\/(?:\\.|[^/\\\n])+\//g, '""');
    const flat = code.replace(/\([^()]*\)/g, '()').replace(/\([^()]*(\(\)[^()]*)*\)/g, '()');
    const redirects = flat
      .split(/[;}]|(?<![,\\]\s*)\n/)
      .some((statement) => /\bprintf?\b/.test(statement) && statement.slice(statement.indexOf('print')).includes('>'));
    if (!program || !isKnown(program) || redirects || /\bsystem\b|(?<!\|)\|(?!\|)|@|\/inet/.test(code)) {
      call.opaque('has a script that may write files or run commands');
    }
    for (const [, command = ''] of text.matchAll(/(?:system\s*\(|\|)\s*"((?:\\.|[^"\\])*)"/g)) {
      if (/\bsystem\b|\|/.test(code))
        call.script(literal(`${command.replace(/\\(.)/g, '$1')}${command.endsWith(' ') ? '"$_unknown"' : ''}`));
    }
  }
}

export const TEXT: Family = {
  sed,
  'awk gawk mawk nawk': awk,
  'jq gojq': (call) => {
    call.settle();
    call.files('read', call.options('f indent').operands.slice(1));
  },
  yq: (call) => {
    const options = call.options('o p I output-format input-format indent');
    const files = options.operands.filter(({ text }) => !/^(e|ea|eval|eval-all)$/.test(text)).slice(1);
    if (options.has('s split-exp')) call.writesInside();
    call.files(
      options.has('i inplace in-place') ? 'edit' : 'read',
      options.has('i inplace in-place') && files.length === 0 ? undefined : files,
    );
  },
  sd: (call) => {
    const options = call.options('f flags n');
    call.files(options.hasExactly('p preview') ? 'read' : 'edit', options.operands.slice(2));
  },
};
