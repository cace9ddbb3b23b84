import { opendirSync } from 'node:fs';
import { dirname } from 'node:path';
import { orUndefined } from '../core/errors.ts';
import { ancestors, isWithin } from '../core/paths.ts';
import { clipped } from '../core/words.ts';
import { type Consequence, type Effects, type FileAction, type FileEffect, isChange } from './effects.ts';
import { splitGlob } from './glob.ts';
import { entryPath, isDirectory, physicalPath } from './locate.ts';
import { isSecretPath } from './secrets.ts';
import type { ShellState } from './shell-state.ts';
import { isKnown, UNKNOWN, type Value } from './value.ts';
import type { World } from './world.ts';

export interface FileOptions extends Pick<FileEffect, 'tree' | 'partial' | 'from' | 'lossless' | 'becomes'> {
  /** Act on a link itself, not on its target. Deleting and moving always do. */
  noFollow?: boolean;
}

export class LimitReached extends Error {}

const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|tty|fd\/\d+)$/;
const NAMES_SCANNED_FOR_FLAGS = 5000;

/** Collects a command's effects, and remembers how its earlier parts changed the files that later parts see. */
export class Ledger {
  readonly world: World;
  readonly effects: Effects = {
    programs: [],
    files: [],
    consequences: [],
    unknowns: [],
    scripts: [],
    targets: [],
    complete: true,
    network: false,
    readsSecrets: false,
    conditional: false,
    asks: false,
    leavesJobs: false,
  };
  /** Counts every change and unknown, so that a caller can tell whether some stretch of the command was harmless. */
  marks = 0;
  readonly madeFolders = new Set<string>();
  readonly madeLinks = new Map<string, string>();
  readonly downloads = new Set<string>();
  readonly holdsSecrets = new Set<string>();
  readonly moveTargets = new Set<string>();
  /** The shell of each job that nothing has waited for. */
  jobs: ShellState[] = [];
  private readonly gone = new Set<string>();
  private readonly said = new Set<string>();
  private readonly flagNames = new Map<string, string[]>();
  private readonly allowance: number;
  private spent = 0;

  constructor(world: World, allowance: number) {
    this.world = world;
    this.allowance = allowance;
  }

  /** Keeps the work linear in the command's length, however its loops and functions multiply. */
  spend(work: number): void {
    this.spent += work;
    if (this.spent > this.allowance * 2) throw new LimitReached('It expands to too many commands');
  }

  /** Whether there is room to follow this many more items one by one. */
  canAfford(work: number): boolean {
    return this.spent + work < this.allowance;
  }

  private isNew(key: string): boolean {
    this.marks++;
    return this.said.size < this.said.add(key).size;
  }

  unknown(reason: string): void {
    this.effects.complete = false;
    if (this.isNew(reason)) this.effects.unknowns.push(reason);
  }

  consequence(consequence: Consequence): void {
    if (this.isNew(consequence.message)) this.effects.consequences.push(consequence);
  }

  isFolder(path: string): boolean {
    return this.madeFolders.has(path) || (!this.gone.has(path) && isDirectory(path));
  }

  /** Where `text` points from the shell's folder, through any link that the command itself made. */
  absolute(text: string, shell: ShellState): string | undefined {
    const path = text.startsWith('/') ? text : shell.cwd && `${shell.cwd}/${text}`;
    if (path === undefined || this.madeLinks.size === 0) return path;
    const plain = entryPath(path) + (path.endsWith('/') ? '/' : '');
    const link = ancestors(plain).find((folder) => this.madeLinks.has(folder));
    return link ? this.madeLinks.get(link) + plain.slice(link.length) : path;
  }

  /** The physical path that an exact value names. */
  pathOf(value: Value, shell: ShellState): string | undefined {
    const path = isKnown(value) && value.glob === undefined ? this.absolute(value.text, shell) : undefined;
    return path && physicalPath(path);
  }

  private place(
    value: Value,
    shell: ShellState,
    follow: boolean,
  ): Pick<FileEffect, 'path' | 'link' | 'glob' | 'partial'> {
    if (value.glob === undefined && !isKnown(value)) {
      const known = value.text.slice(0, value.text.indexOf(UNKNOWN));
      const folder = known.includes('/') ? this.absolute(dirname(`${known}x`), shell) : undefined;
      return folder ? { path: physicalPath(folder), glob: '**', partial: true } : { path: undefined };
    }
    const { base, rest } = value.glob === undefined ? { base: value.text, rest: '' } : splitGlob(value.glob);
    const path = this.absolute(rest ? `${base}/` : base, shell);
    if (path === undefined) return { path };
    if (rest) return { path: physicalPath(path), glob: rest };
    const entry = entryPath(path);
    const target = follow ? physicalPath(this.madeLinks.get(entry) ?? entry) : entry;
    return target === entry ? { path: entry } : { path: target, link: entry };
  }

  file(
    action: FileAction,
    value: Value,
    by: { program: string; shell: ShellState },
    options: FileOptions = {},
  ): FileEffect | undefined {
    const { program, shell } = by;
    if (value.text === '' || (action !== 'delete' && action !== 'move' && HARMLESS_DEVICE.test(value.text)))
      return undefined;
    this.spend(1);
    const { noFollow, ...details } = options;
    const place = this.place(value, shell, !noFollow && action !== 'delete' && action !== 'move');
    const folderName = shell.cwd === this.world.cwd ? 'this folder' : (shell.cwd ?? 'the folder that it is in');
    const shown = value.shown === '.' ? folderName : clipped(value.shown.replaceAll(UNKNOWN, '…'), 120);
    const effect: FileEffect = { action, program, shown, ...details, ...place };
    if (value.partial || options.partial) effect.partial = true;
    if (value.deep) effect.tree = true;
    if (shell.elsewhere) effect.elsewhere = shell.elsewhere;
    this.effects.files.push(effect);
    if (action === 'read' && this.isSecret(effect, value)) this.effects.readsSecrets = true;
    if (!isChange(effect)) return effect;

    this.marks++;
    if ((action === 'delete' || action === 'move') && effect.path && effect.glob === undefined && !effect.partial)
      this.gone.add(effect.path);
    const doubtful =
      value.open || (shell.cwdDoubtful && !value.text.startsWith('/')) || /(^|\/)\.\.(\/|$)/.test(effect.glob ?? '');
    if (effect.path === undefined || doubtful || (!isKnown(value) && value.glob === undefined)) {
      this.unknown(`A path is known only when the command runs: ${shown}.`);
    }
    return effect;
  }

  isSecret({ path, link, glob, tree }: FileEffect, value: Value): boolean {
    if (path === undefined) return isSecretPath(value.text);
    if (tree && isWithin(this.world.home, path) && !value.partial) return true;
    return this.holdsSecrets.has(path) || isSecretPath(glob ? `${path}/${glob}` : path) || isSecretPath(link ?? '');
  }

  /** Whether an earlier part of the command may have changed anything at, above or below these paths. */
  mayHaveChanged(paths: readonly string[]): boolean {
    if (paths.length === 0) return false;
    const overlaps = ({ path }: FileEffect): boolean =>
      path === undefined || paths.some((other) => isWithin(other, path) || isWithin(path, other));
    return !this.effects.complete || this.effects.files.some((file) => isChange(file) && overlaps(file));
  }

  /** Names in `folder` that start with a dash. A bare `*` hands them to a program as flags. */
  namesLikeFlags(folder: string): string[] {
    const known = this.flagNames.get(folder);
    if (known) return known;
    const found: string[] = [];
    const listing = orUndefined(() => opendirSync(folder, { bufferSize: 512 }));
    for (let seen = 0, entry = listing?.readSync(); entry && seen < NAMES_SCANNED_FOR_FLAGS; seen++) {
      if (entry.name.startsWith('-')) found.push(entry.name);
      entry = listing?.readSync();
    }
    listing?.closeSync();
    this.flagNames.set(folder, found);
    return found;
  }
}
