// Whether a read-only command may run unasked. The effects list what a program is known to open; this errs further
// on the side of asking, because its output goes to the model.
import { basename, dirname } from 'node:path';
import { parse } from 'unbash';
import { git } from '../../context/git.ts';
import { shortPath } from '../../core/paths.ts';
import { commandsOf } from '../../core/plan.ts';
import type { FileEffect, Invocation } from '../../effects/effects.ts';
import { exists, isDirectory, physicalPath } from '../../effects/files/locate.ts';
import { isSecretPath, isSecretVariable } from '../../effects/files/secrets.ts';
import { expandGlob } from '../../effects/shell/glob.ts';
import { eachNode } from '../../effects/shell/syntax.ts';
import type { World } from '../../effects/world.ts';
import { does, hasTrait, isBuiltin, readingOf } from '../../programs/facts.ts';
import { findProgram } from '../../runner/probe.ts';
import type { Proposal } from '../../workflow/front.ts';
import { absolute, concernAbout, entriesBelow } from '../project.ts';

const MOST_ENTRIES = 50_000;
/** Variables that make a program load or run something else. */
const STEERS_PROGRAMS = /^(LD_|DYLD_|GIT_|LESS|RIPGREP_|PYTHON|PERL|AWK|TAR_|XDG_)|PAGER$|_OPTIONS$/;

function syntaxConcern(command: string): string | undefined {
  let concern: string | undefined;
  eachNode(parse(command), ({ type }) => {
    if (/^(Assignment|Function)/.test(type)) concern ??= "It changes the shell's state.";
    if (/^(Simple|Parameter|Command|Arithmetic)\w*(Expansion|Substitution)$/.test(type))
      concern ??= 'What it reads depends on values that are known only when it runs.';
  });
  return concern;
}

function programConcern(invocation: Invocation, { env }: World): string | undefined {
  const { program } = invocation;
  if (isBuiltin(program) && !hasTrait(program, 'stateless')) return `${program} may read or change the shell's state.`;
  if (findProgram(program, env.PATH ?? '') !== findProgram(program)) return `PATH now leads to another ${program}.`;
  return does(invocation, 'reaches-further') ? `${program} can reach files that the command does not name.` : undefined;
}

/** Every piece of the text that could be a path, such as the one in `sed 'r /etc/hosts'` or in `HEAD:.env`. */
function namedPaths({ plan, effects }: Proposal, world: World): string[] {
  const args = effects.programs.flatMap((invocation) => invocation.args);
  const pieces = [...commandsOf(plan), ...args].flatMap((text) => text.split(/[\s'"=:<>;|&(){},]+/));
  const words = [...args, ...pieces, ...pieces.map((piece) => piece.replace(/^-\w/, ''))];
  const folders = [
    world.cwd,
    ...effects.programs.flatMap(({ program, args: [to] }) => (program === 'cd' ? [absolute(to ?? '~', world)] : [])),
  ];
  return [...new Set(words)]
    .filter((word) => word && word !== '/dev/null')
    .flatMap((word) => folders.map((cwd) => absolute(word, { ...world, cwd })))
    .flatMap((path) => (/[*?[]/.test(path) ? [dirname(`${path.replace(/[*?[].*/s, '')}x`)] : [path]))
    .filter((path) => exists(path) || /\/\.env$/.test(path))
    .concat(folders);
}

function contentConcern(file: FileEffect, root: string, world: World): string | undefined {
  if (file.path === undefined) return `What ${file.program} reads is known only when it runs.`;
  const concern = concernAbout(file.path, root, world);
  if (concern || !isDirectory(file.path)) return concern;
  const matches = file.glob && !file.tree ? expandGlob(file.glob, file.path, MOST_ENTRIES) : undefined;
  if (matches) {
    const each = (match: string): FileEffect => ({
      ...file,
      glob: undefined,
      path: absolute(match, { ...world, cwd: file.path ?? '' }),
    });
    return matches.map((match) => contentConcern(each(match), root, world)).find(Boolean);
  }
  const reads = file.action === 'read';
  if (!reads && !(file.tree && file.program !== 'git')) return undefined;
  let seen = 0;
  for (const { path, entry } of entriesBelow(physicalPath(file.path), (name) => name !== '.git')) {
    if (++seen > MOST_ENTRIES)
      return reads ? `${shortPath(file.path, world)} is too large to check for secrets.` : undefined;
    // A listing gives away names only, and those of another place only if it follows a link there.
    const matters = reads ? entry.isSymbolicLink() || isSecretPath(path) : entry.isSymbolicLink() && isDirectory(path);
    const found =
      reads && entry.name === '.git'
        ? concernAbout(`${path}/config`, '/', world)
        : matters && concernAbout(path, root, world);
    if (found) return `It can reach more than it names: ${found}`;
  }
  return undefined;
}

async function gitConcern({ effects }: Proposal, { cwd }: World): Promise<string | undefined> {
  const calls = effects.programs.filter(({ program }) => program === 'git');
  if (calls.some((call) => does(call, 'reaches-further')))
    return 'git can show credentials, or files that it does not track.';
  // Any other use of git is taken to show what files hold.
  const isQuiet = (call: Invocation): boolean =>
    does(call, 'shows-names') &&
    !does(call, 'shows-content') &&
    readingOf(call)?.flags.every(({ known }) => known) === true;
  if (calls.every(isQuiet)) return undefined;
  if (
    calls.some(({ args: [first] }) => first?.startsWith('-') && first !== '--no-pager') ||
    effects.programs.some(({ program }) => program === 'cd')
  )
    return 'git may be pointed at a repository that was not checked for secrets.';
  const listings = await Promise.all([
    git(cwd, ['ls-files', '-z', '--full-name', ':/']),
    git(cwd, ['log', '--all', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A']),
  ]);
  if (listings.includes(undefined)) return 'The repository could not be checked for secrets in time.';
  const secret = listings
    .join('\0')
    .split(/[\0\n]/)
    .find((path) => isSecretPath(`/${path}`));
  return secret && `The repository holds ${basename(secret)}, which may hold secrets.`;
}

const networkConcern = ({ effects }: Proposal): string | undefined =>
  effects.network ? 'It uses the network.' : undefined;

async function secretsConcern(proposal: Proposal, root: string, world: World): Promise<string | undefined> {
  const { effects, plan } = proposal;
  if (effects.readsSecrets) return 'It reads files that may hold secrets.';
  const variables =
    commandsOf(plan)
      .join('\n')
      .match(/(?<=\$\{?)\w+/g) ?? [];
  if (variables.some(isSecretVariable) || effects.programs.some((invocation) => does(invocation, 'shows-environment')))
    return 'It can show the environment, which may hold secrets.';
  return (
    namedPaths(proposal, world)
      .map((path) => concernAbout(path, root, world))
      .find(Boolean) ??
    effects.files.map((file) => contentConcern(file, root, world)).find(Boolean) ??
    gitConcern(proposal, world)
  );
}

/** Undefined if the command uses no network, and can show nothing that is secret or lies outside `root`. */
export async function leakConcern(proposal: Proposal, root: string, world: World): Promise<string | undefined> {
  return networkConcern(proposal) ?? secretsConcern(proposal, root, world);
}

/** Undefined if the command is what it seems, and names nothing that is secret or lies outside `root`. */
export async function concernAboutCommand(proposal: Proposal, root: string, world: World): Promise<string | undefined> {
  const steering = Object.keys(world.env).find(
    (name) => STEERS_PROGRAMS.test(name) && world.env[name] !== process.env[name],
  );
  if (steering) return `${steering} has been changed, and can alter what a program does.`;
  return (
    commandsOf(proposal.plan).map(syntaxConcern).find(Boolean) ??
    proposal.effects.programs.map((invocation) => programConcern(invocation, world)).find(Boolean) ??
    secretsConcern(proposal, root, world)
  );
}

/** Undefined if a read-only command can run with nobody looking. */
export async function concernAboutReader(proposal: Proposal, root: string, world: World): Promise<string | undefined> {
  return networkConcern(proposal) ?? concernAboutCommand(proposal, root, world);
}
