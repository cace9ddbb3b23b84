// Programs that only look, and those that only look unless a flag says otherwise.
import { basename, dirname } from 'node:path';
import type { Call, Family, Rule } from '../call.ts';
import { concat, isExact, literal, someName, UNKNOWN, type Value } from '../value.ts';

/** Reads the files that it is given. */
const reader: Rule = (call) => {
  call.settle();
  call.files('read', call.options().operands);
};

/** Passes on some of the lines that it is given, so a list of paths stays a list of paths. */
export function passLines(call: Call, files: Value[]): void {
  call.files('read', files);
  if (files.length === 0) call.output.paths = call.stdin.paths?.map((path) => ({ ...path, partial: true }));
}

/** Only looks, unless it has one of `flags`. Then it does `what`. */
function looksUnless(flags: string, what: string, valued: string = ''): Rule {
  return (call) => call.options(valued).has(flags) && call.opaque(what);
}

/** Reads its operands, and writes the file that one of `flags` names. */
function readsOrWrites(flags: string, valued: string = ''): Rule {
  return (call) => {
    const options = call.options(`${flags} ${valued}`);
    call.files('read', options.operands);
    call.files('write', options.values(flags));
  };
}

/** Its second operand is where it writes. */
function inputThenOutput(call: Call, operands: Value[]): void {
  passLines(call, operands.slice(0, 1));
  call.files(
    'write',
    operands.filter(
      (operand, index) => operand.text !== '-' && (index > 0 || (operand.glob !== undefined && !operand.deep)),
    ),
  );
}

function list(call: Call): void {
  call.settle();
  const options = call.options('I ignore w T');
  const operands = options.operands.length > 0 ? options.operands : [literal('.')];
  call.files('list', operands);
  if (options.has('l g o n s i R F m C x Q')) return;
  const anyName: Value = { text: UNKNOWN, shown: 'what ls lists', glob: '*' };
  const named =
    options.operands.length > 0 && (options.has('d') || operands.every((operand) => operand.glob !== undefined));
  // Given a folder, ls prints bare names, which the next program looks up in its own folder.
  call.output.paths = named ? operands : [{ ...anyName, partial: options.operands.length > 0 }];
}

export const READERS: Family = {
  [`tac nl wc od hexdump strings cut paste join comm cmp column fold fmt expand unexpand rev pr look tsort colrm col
    md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum md5 cksum sum base32 basenc zcat gzcat bzcat xzcat
    zstdcat zipinfo zdiff zcmp readelf nm objdump size otool pdfinfo hexyl shellcheck diff colordiff diff3 csvlook jless more`]:
    reader,
  'stat du df realpath readlink lsattr getfacl namei findmnt mountpoint pathchk exa eza lsd dust duf tokei dir vdir': (
    call,
  ) => {
    call.settle();
    call.files('list', call.options().operands);
  },
  [`tr expr factor numfmt yes cal ncal bc uptime w who users last lastb groups id logname tty locale getconf getent free
    vmstat iostat mpstat ps pgrep pidof pstree pmap lsof netstat lscpu lsblk lsusb lspci lsmod lsmem lsns lslocks lslogins
    lsb_release modinfo nproc arch which whereis whatis apropos type help tput clear times htop btop top ipcs envsubst
    sw_vers vm_stat system_profiler ioreg mdfind mdls pbpaste kextstat dpkg-query fc-list locate plocate uuidgen`]: (
    call,
  ) => call.settle(),
  'whoami uname seq': (call) => {
    call.settle();
    call.output.text = someName(`$(${call.program})`);
  },
  printenv: (call) => {
    call.settle();
    call.carry({ secret: call.args.length === 0 || /secret|token|passw|key/i.test(call.words.join(' ')) });
  },
  cat: (call) => {
    const { operands, flags } = call.options();
    reader(call);
    if (flags.length === 0 && operands.length === 0) call.output = { ...call.stdin };
    if (operands.length === 1 && operands[0]?.text === '/dev/null') call.output.text = literal('');
  },
  'head tail': (call) => {
    call.settle();
    passLines(call, call.options('n c lines bytes s').operands);
  },
  'sort shuf': (call) => {
    const options = call.options(
      'o output k key t field-separator S T buffer-size temporary-directory parallel compress-program files0-from',
    );
    passLines(call, options.operands);
    call.files('write', options.values('o output'));
    if (options.has('compress-program')) call.opaque('runs another program');
  },
  uniq: (call) => {
    const options = call.options('f s w skip-fields skip-chars check-chars');
    inputThenOutput(call, options.operands);
    if (options.has('c count')) call.output.paths = undefined;
  },
  xxd: (call) => inputThenOutput(call, call.options('c g l s o n').operands),
  ls: list,
  'basename dirname': (call) => {
    call.settle();
    const options = call.options('s');
    const [path, suffix] = options.operands;
    if (!path || options.flags.length > 0) return;
    if (isExact(path) && (!suffix || isExact(suffix))) {
      call.output.text = literal(call.program === 'dirname' ? dirname(path.text) : basename(path.text, suffix?.text));
    } else if (call.program === 'basename') call.output.text = concat([someName(`the name of ${path.shown}`)]);
  },
  date: (call) => {
    const options = call.options('d date f file r reference s set v z I?');
    const setsClock = options.has('s set') || (!options.has('j') && options.words.some((word) => /^\d/.test(word)));
    if (setsClock) call.changes('system', 'sets the clock');
    call.settle(options.values('d date r').filter((value) => value !== undefined && !value.splits) as Value[]);
    if (!options.words.some((word) => /^\+[-/.]|\.\./.test(word))) call.output.text = someName('$(date)');
  },
  'base64 iconv sdiff xmllint': (call) => {
    readsOrWrites('o output', 'f t w i from-code to-code xpath')(call);
    if (call.mentions('--shell') || call.options().has('diff-program')) call.opaque();
  },
  tree: (call) => {
    const options = call.options('o L P I H T');
    call.files('list', options.operands);
    call.files('write', options.values('o'));
    if (options.has('R')) call.writesInside(options.operands[0]);
  },
  'less zless': (call) => {
    readsOrWrites('o O log-file LOG-FILE', 'p P x')(call);
    if (call.words.some((word) => /^\+.*[!|sv]/.test(word))) call.opaque('is given a command to run');
  },
  'bat batcat': (call) => {
    reader(call);
    if (call.options().has('pager generate-config-file') || call.words[0] === 'cache') call.opaque();
  },
  file: looksUnless('C compile', 'writes a compiled magic file'),
  'man info': looksUnless('P pager H html C config-file o output c u', 'runs another program or writes a file'),
  'ffprobe mediainfo identify cloc': looksUnless('o out report-file write LogFile', 'writes a report'),
  ss: looksUnless('K kill D diag', 'closes sockets or writes a file'),
  'apt-cache': (call) => call.mentions('gencaches') && call.changes('packages', 'rebuilds its cache'),
  fuser: (call) => call.options().has('k kill') && call.changes('processes', 'stops processes'),
  'nvidia-smi sensors lshw dmidecode blkid': (call) => {
    const writes =
      /^(-(s|g|w|r|f|e|c|p[lm]|[arl]+g?c|dump)|--(set|gpu-reset|dump-bin|filename|power-limit|persistence-mode|garbage-collect))(=|$)/;
    if (call.words.some((word) => writes.test(word))) call.changes('system', 'changes hardware settings');
  },
};
