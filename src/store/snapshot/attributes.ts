// Extended attributes, which on Linux include the ACL. Node has no call for them, and the two systems share no tool
// that has, but both come with Perl, which can make the system calls for many files in one process.
import { spawnSync } from 'node:child_process';
import { native } from '../../core/file-names.ts';
import { type FileState, kindOf, stateAt } from './file-state.ts';

/**
 * It reads paths, each followed by the attributes to give it if it is told to write, and prints a line for each: its
 * attributes as `NAME:VALUE,…` in hex, or `?`. Those that the system sets by itself are left out. Linux ignores the
 * last argument of each call, which on macOS says not to follow a link.
 */
const SCRIPT = String.raw`
my ($mode, $arch) = @ARGV;
my %calls = (darwin => [240, 234, 236, 238], x64 => [195, 192, 189, 198], arm64 => [12, 9, 6, 15]);
my ($list, $get, $set, $remove) = @{$calls{$^O eq 'darwin' ? $^O : $arch} or exit 1};
my $buffer = "\0" x (1 << 20);
sub attributes {
  my ($path) = @_;
  my $size = syscall($list, $path, $buffer, 1 << 16, 1);
  return $! == ($^O eq 'darwin' ? 45 : 95) ? '' : '?' if $size < 0;
  my @found;
  for my $name (sort split /\0/, substr($buffer, 0, $size)) {
    next if $name =~ /^(security\.(selinux|SMACK|ima|evm)|com\.apple\.(provenance|macl|lastuseddate))/;
    $size = syscall($get, $path, $name, $buffer, length $buffer, 0, 1);
    return '?' if $size < 0;
    push @found, unpack('H*', $name) . ':' . unpack('H*', substr($buffer, 0, $size));
  }
  join ',', @found;
}
$/ = "\0";
while (chomp(my $path = <STDIN>)) {
  if ($mode eq 'write') {
    chomp(my $text = <STDIN>);
    my %wanted = split /[,:]/, $text, -1;
    my %present = split /[,:]/, attributes($path), -1;
    for (grep { !exists $wanted{$_} } keys %present) { my $name = pack 'H*', $_; syscall($remove, $path, $name, 1) }
    for (grep { !exists $present{$_} || $present{$_} ne $wanted{$_} } keys %wanted) {
      my ($name, $value) = (pack('H*', $_), pack('H*', $wanted{$_}));
      syscall($set, $path, $name, $value, length $value, 0, 1);
    }
  }
  print attributes($path), "\n";
}`;

const ACL = Buffer.from('system.posix_acl_access').toString('hex');

export type Located = readonly [path: string, state: FileState];

const canHaveAny = ([, state]: Located): boolean => kindOf(state) !== 'link' && kindOf(state) !== 'special';

/** What each path has afterwards, or undefined where that cannot be told. */
function run(mode: 'read' | 'write', items: readonly Located[]): (string | undefined)[] {
  if (items.length === 0) return [];
  const suffix = (state: FileState): string => (mode === 'write' ? `\0${state.attributes}\0` : '\0');
  const input = Buffer.concat(
    items.flatMap(([path, state]) => [Buffer.from(native(path)), Buffer.from(suffix(state))]),
  );
  const { stdout } = spawnSync('/usr/bin/perl', ['-e', SCRIPT, mode, process.arch], {
    input,
    env: {},
    encoding: 'latin1',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return (stdout ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => (line === '?' ? undefined : line));
}

/** Fills in `attributes` from the disk. */
export function readAttributes(all: readonly Located[]): void {
  const items = all.filter(canHaveAny);
  const found = run('read', items);
  for (const [index, [, state]] of items.entries()) state.attributes = found[index];
}

/** Gives each path just the attributes of its state, where those are known. Returns the ones that failed. */
export function writeAttributes(all: readonly Located[]): Located[] {
  const items = all.filter((item) => canHaveAny(item) && item[1].attributes !== undefined);
  const found = run('write', items);
  return items.filter(([, { attributes }], index) => (found[index] ?? '') !== attributes);
}

export const hasAcl = ({ attributes }: FileState): boolean => attributes?.includes(ACL) ?? false;

export function anyHasAcl(paths: readonly string[]): boolean {
  const found = paths.flatMap((path): Located[] => {
    const state = stateAt(path);
    return state ? [[path, state]] : [];
  });
  readAttributes(found);
  return found.some(([, state]) => hasAcl(state));
}
