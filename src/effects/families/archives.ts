import type { Call, Family } from '../call.ts';
import { concat, isExact, literal, someName, type Value } from '../value.ts';

const ORDINARY_FILE =
  /\.(txt|md|log|csv|json|ya?ml|html?|css|pdf|docx?|xlsx?|jpe?g|png|gif|mp[34]|[jt]sx?|py|rb|go|rs|java|[ch](pp)?|sh|sql|conf)$/i;
const PACKED = /\.(t?gz|t?bz2?|t?xz|lzma|t?zst|lz4|Z|br)$/;
const SUFFIXES: Record<string, string> = {
  gzip: '.gz',
  pigz: '.gz',
  bzip2: '.bz2',
  xz: '.xz',
  lzma: '.lzma',
  zstd: '.zst',
  lz4: '.lz4',
  compress: '.Z',
  brotli: '.br',
};

/** `tar czf *.txt` makes the first match the archive, and overwrites it. */
function writesArchive(call: Call, archive: Value, action: 'write' | 'edit'): void {
  call.files(action, archive);
  const isGlob = archive.glob !== undefined && !archive.partial && !/\.(tar|zip)\b/.test(archive.text);
  if (isGlob || (action === 'write' && ORDINARY_FILE.test(archive.text))) {
    const message = `${archive.shown} stands where the archive's name belongs, so that file is overwritten. Safer: name the archive first.`;
    call.hazard('archive-name', 'files', message);
  }
}

function tar(call: Call): void {
  // In the old style, `tar czf NAME`, each letter that takes a value takes the next word.
  const [first, ...rest] = call.args;
  const oldStyle = first && /^[A-Za-z]+$/.test(first.text);
  const args = oldStyle
    ? [
        ...[...first.text].flatMap((letter) => [
          literal(`-${letter}`),
          ...('fCTXIb'.includes(letter) ? rest.splice(0, 1) : []),
        ]),
        ...rest,
      ]
    : call.args;
  const options = call.options(
    'f C T X I b g F file directory files-from exclude exclude-from use-compress-program strip-components transform',
    args,
  );
  const archive = options.value('f file');
  const file = archive && archive.text !== '-' ? [archive] : [];
  // Each -C applies to the members after it, and goes on from the one before.
  const places = [call];
  for (const folder of options.values('C directory')) places.push((places.at(-1) ?? call).within(folder));
  if (options.has('one-top-level backup transform')) call.opaque('chooses the names that it writes');
  if (
    options.has(
      'I F g use-compress-program to-command checkpoint-action info-script rsh-command index-file listed-incremental volno-file',
    )
  ) {
    call.opaque('runs another program, or writes another file');
  }
  if (options.has('c create r append u update A concatenate delete')) {
    for (const place of places) place.files('read', options.operands, { tree: true });
    for (const target of file) writesArchive(call, target, options.has('c create') ? 'write' : 'edit');
    for (const place of options.has('remove-files') ? places : [])
      place.files('delete', options.has('T files-from') ? undefined : options.operands, { tree: true });
    if (options.has('delete')) call.destroys('files', 'deletes members from the archive');
    return;
  }
  call.files('read', file);
  if (options.has('x extract get') && !options.hasExactly('O to-stdout')) {
    for (const place of places.length > 1 ? places.slice(1) : places) place.writesInside();
    if (options.has('P absolute-names')) call.opaque('may write wherever the archive says');
    if (options.has('recursive-unlink')) call.destroys('files', 'deletes folders before it extracts');
  }
}

function compress(call: Call): void {
  const options = call.options('S suffix o T threads');
  const { operands } = options;
  if (options.hasExactly('c stdout to-stdout l list t test')) return void call.files('read', operands);
  const tool = call.program.replace(/^un|(?<=^[gb])un/, '').replace(/^bzip$/, 'bzip2');
  const keeps = options.has('k keep') || (/^(zstd|lz4|brotli)$/.test(tool) && !options.has('rm'));
  if (options.has('S suffix N name F format') || (tool === 'lz4' && operands.length > 1))
    call.opaque('names its output in a way that Drift does not follow');
  call.files('write', options.values('o'));
  for (const operand of operands) {
    if (options.has('r recursive') && call.isFolder(operand)) {
      call.writesInside(operand);
      continue;
    }
    const unpacks = tool !== call.program || options.has('d decompress uncompress');
    // Given a name without its suffix, gunzip looks for one with it.
    const source =
      unpacks && isExact(operand) && !PACKED.test(operand.text)
        ? concat([operand, literal(SUFFIXES[tool] ?? '')])
        : operand;
    const plain = isExact(source)
      ? literal(source.text.replace(/\.t(gz|bz2?|xz|zst)$/, '.tar.gz').replace(PACKED, ''))
      : { ...source, glob: source.glob?.replace(/[^/]*$/, '**'), partial: true };
    if (isExact(source) && call.isFolder(source)) continue;
    call.files(keeps ? 'read' : 'delete', source, { lossless: true });
    call.files(
      'write',
      unpacks
        ? plain
        : {
            ...concat([source, literal(SUFFIXES[tool] ?? '')]),
            ...(source.deep && { shown: 'compressed copies of them' }),
          },
    );
  }
}

export const ARCHIVES: Family = {
  'tar bsdtar': tar,
  'gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz lzma unlzma zstd unzstd lz4 compress uncompress brotli': compress,
  zip: (call) => {
    // The patterns after -x or -i run up to the next flag.
    let inPatterns = false;
    const isPattern = ({ text }: Value): boolean => {
      if (text.startsWith('-')) inPatterns = /^(-[xi]|--(ex|in)clude)$/.test(text);
      return inPatterns;
    };
    const options = call.options(
      'P n t b O out',
      call.args.filter((arg) => !isPattern(arg)),
    );
    const [archive, ...members] = options.operands;
    if (call.mentions('-sf --show-files')) return;
    call.files('read', members, { tree: true });
    if (archive && archive.text !== '-')
      writesArchive(call, /\.[^/]*$/.test(archive.text) ? archive : concat([archive, literal('.zip')]), 'edit');
    call.files('write', options.values('O out'));
    if (options.has('m move')) call.files('delete', members, { tree: true });
    if (options.has('d delete')) call.destroys('files', 'deletes members from the archive');
    if (options.has('T s @ l')) call.opaque('may run a test command or write more files');
  },
  unzip: (call) => {
    const options = call.options('d P');
    call.files('read', options.operands.slice(0, 1));
    if (!options.has('l t v p c z Z')) call.writesInside(options.value('d'));
    if (options.has(':')) call.opaque('may write wherever the archive says');
  },
  '7z 7za 7zz unrar rar': (call) => {
    const [verb = '', ...operands] = call.options().operands;
    const action = typeof verb === 'string' ? verb : verb.text;
    if (/^[ltiv]?$/.test(action)) return;
    call.opaque('changes or extracts an archive');
    if (/^[aud]$/.test(action)) call.files('edit', operands[0]);
    if (call.mentions('-sdel -df')) call.files('delete', operands.slice(1), { tree: true });
    for (const word of call.words)
      if (/^-o./.test(word)) call.files('write', concat([literal(`${word.slice(2)}/`), someName('…')]), { tree: true });
  },
};
