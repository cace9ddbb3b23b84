import { opendirSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, UNREACHABLE } from '../core/errors.ts';
import { ancestors, isAtOrUnder, isWithin } from '../core/paths.ts';
import { clipped } from '../core/words.ts';
import { Catalog } from '../programs/catalog.ts';
import type { Cause, Condition, SizeLimit } from './cause.ts';
import {
  type Consequence,
  type Effects,
  type Exposure,
  type FileAction,
  type FileEffect,
  isChange,
} from './effects.ts';
import { LinkHazards } from './files/link-hazards.ts';
import { entryPath, isDirectory, physicalPath } from './files/locate.ts';
import { PredictedFiles } from './files/predicted-files.ts';
import { isSecretPath } from './files/secrets.ts';
import { splitGlob } from './shell/glob.ts';
import type { ShellState } from './shell/state.ts';
import { isKnown, UNKNOWN, type Value, withEllipses } from './shell/value.ts';
import type { World } from './world.ts';

export interface FileOptions
  extends Pick<
    FileEffect,
    | 'tree'
    | 'partial'
    | 'from'
    | 'lossless'
    | 'becomes'
    | 'folder'
    | 'existing'
    | 'throughLinks'
    | 'dereferences'
    | 'linkTo'
    | 'gitDir'
    | 'spares'
    | 'manner'
  > {
  /** It is known to make no link. */
  linkless?: boolean;
  /** Act on a link itself, not on its target. Deleting and moving always do. */
  noFollow?: boolean;
}

export interface Supposition {
  condition: Condition;
  /** For a launcher, the last of the arguments that it may run. */
  lastWord?: Value | undefined;
}

type Place = Pick<FileEffect, 'path' | 'link' | 'glob' | 'partial' | 'otherwise'>;

export class LimitReached extends Error {
  readonly limit: SizeLimit;

  constructor(limit: SizeLimit) {
    super(limit);
    this.limit = limit;
  }
}

const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|tty|fd\/\d+)$/;
const NAMES_SCANNED_FOR_FLAGS = 5000;

const absolute = (text: string, { cwd }: ShellState): string | undefined =>
  text.startsWith('/') ? text : cwd && `${cwd}/${text}`;

/** Collects a command's effects, and remembers how its earlier parts changed the files that later parts see. */
export class EffectCollector {
  readonly world: World;
  readonly catalog: Catalog;
  supposition: Supposition | undefined;
  readonly effects: Effects = {
    programs: [],
    supposedPrograms: [],
    files: [],
    consequences: [],
    unknowns: [],
    opaque: [],
    scripts: [],
    gitSummary: [],
    targets: [],
    complete: true,
    network: false,
    readsSecrets: false,
    exposes: [],
    lastFolder: undefined,
    conditional: false,
    asks: false,
    leavesJobs: false,
  };
  /** Counts every change and unknown, so that a caller can tell whether some stretch of the command was harmless. */
  changeCount = 0;
  readonly predicted = new PredictedFiles((work) => this.spend(work));
  readonly linkHazards = new LinkHazards();
  readonly downloads = new Set<string>();
  readonly holdsSecrets = new Set<string>();
  readonly moveTargets = new Set<string>();
  /** The shell of each job that nothing has waited for. */
  jobs: ShellState[] = [];
  /** The folders that programs have run in so far. */
  readonly folders = new Set<string>();
  /** Those of git's aliases that are being followed. */
  readonly activeAliases = new Set<string>();
  /** How many programs stand between the line and the one that is being read. */
  launchers = 0;
  /** Counts the uses of the network, as `changeCount` counts changes. */
  connections = 0;
  private readonly answers = new Map<string, unknown>();
  private readonly reported = new Set<string>();
  private readonly changed = new Set<string>();
  private readonly physicalPaths = new Map<string, string>();
  private readonly flagNames = new Map<string, string[]>();
  private readonly allowance: number;
  private spent = 0;

  constructor(world: World, allowance: number) {
    this.world = world;
    this.allowance = allowance;
    this.catalog = new Catalog(world.driftHome);
  }

  /** Keeps the work linear in the command's length, however its loops and functions multiply. */
  spend(work: number): void {
    this.spent += work;
    if (this.spent > this.allowance * 2) throw new LimitReached('expansion');
  }

  /** Whether there is room to follow this many more items one by one. */
  canAfford(work: number): boolean {
    return this.spent + work < this.allowance;
  }

  /** For a look-up that is slow, and has one answer for the whole command. */
  once<T>(key: readonly string[], lookUp: () => T): T {
    const name = key.join('\0');
    if (!this.answers.has(name)) this.answers.set(name, lookUp());
    return this.answers.get(name) as T;
  }

  expose(exposure: Exposure): void {
    this.once(['exposes', JSON.stringify(exposure)], () => this.effects.exposes.push(exposure));
  }

  supposing(supposition: Supposition, work: () => void): void {
    const outer = this.supposition;
    this.supposition = supposition;
    work();
    this.supposition = outer;
  }

  /** The cause with its condition, if it is new. Of a guess at a launcher, only what raises the risk is. */
  private ifNew(cause: Cause, raisesRisk: boolean): Cause | undefined {
    const { condition, lastWord } = this.supposition ?? {};
    if ((lastWord && !raisesRisk) || (condition && this.reported.has(JSON.stringify(cause)))) return undefined;
    this.changeCount++;
    const told = { ...cause, supposing: condition };
    return this.reported.size < this.reported.add(JSON.stringify(told)).size ? told : undefined;
  }

  unknown(cause: Cause): void {
    this.effects.complete = false;
    const told = this.ifNew(cause, false);
    if (told) this.effects.unknowns.push(told);
  }

  consequence(consequence: Consequence): void {
    const cause = this.ifNew(consequence.cause, consequence.severity !== 'changes');
    if (cause) this.effects.consequences.push({ ...consequence, cause });
  }

  isFolder(path: string): boolean {
    return this.predicted.hasChanges ? this.predicted.kindOf(path) === 'folder' : isDirectory(path);
  }

  private onDisk(path: string, follows: boolean): string {
    return (follows ? physicalPath : entryPath)(path, this.physicalPaths);
  }

  private predictedPath(path: string, follows: boolean): string {
    return this.predicted.hasChanges ? this.predicted.resolve(path, follows) : this.onDisk(path, follows);
  }

  isLink(value: Value, shell: ShellState): boolean {
    const path = isKnown(value) && value.glob === undefined ? absolute(value.text, shell) : undefined;
    return path !== undefined && this.predicted.kindOf(this.predictedPath(path, false)) === 'link';
  }

  /** Whether an earlier part of the command may have taken any of these names away. */
  mayHaveTaken(names: readonly string[], shell: ShellState): boolean {
    const taken = new Set(
      this.effects.files.flatMap(({ action, path }) => (action === 'delete' || action === 'move' ? [path] : [])),
    );
    const paths = taken.size > 0 ? names.map((name) => this.onDisk(absolute(name, shell) ?? name, false)) : [];
    return paths.some((path) => isAtOrUnder(path, taken));
  }

  /** The physical path that an exact value names. */
  pathOf(value: Value, shell: ShellState): string | undefined {
    const path = isKnown(value) && value.glob === undefined ? absolute(value.text, shell) : undefined;
    return path && this.predictedPath(path, true);
  }

  private place(value: Value, shell: ShellState, follows: boolean): Place {
    const leadingTo = (given: string, followsLast: boolean): Place => {
      const path = this.predictedPath(given, followsLast);
      const today = this.predicted.hasChanges ? this.onDisk(given, followsLast) : path;
      return today === path ? { path } : { path, otherwise: today };
    };
    if (value.glob === undefined && !isKnown(value)) {
      const known = value.text.slice(0, value.text.indexOf(UNKNOWN));
      const folder = known.includes('/') ? absolute(dirname(`${known}x`), shell) : undefined;
      return folder ? { ...leadingTo(folder, true), glob: '**', partial: true } : { path: undefined };
    }
    const { base, rest } = value.glob === undefined ? { base: value.text, rest: '' } : splitGlob(value.glob);
    const given = absolute(base, shell);
    if (given === undefined) return { path: undefined };
    if (rest) return { ...leadingTo(given, true), glob: rest };
    const place = leadingTo(given, follows);
    // With a slash at its end, a link is entered by some programs and acted on by others.
    const link =
      follows || given.endsWith('/') ? this.predictedPath(given.replace(/(?<=.)\/+$/, ''), false) : place.path;
    return link === place.path ? place : { ...place, link };
  }

  /** Remembers what a change leaves for the later parts of the command. */
  private predict(effect: FileEffect, { linkless, noFollow }: FileOptions, by: object): void {
    const { action, path, glob, partial, tree, from, folder, lossless, existing } = effect;
    if (path === undefined || effect.elsewhere || action === 'alter' || action === 'move') return;
    const isSure = glob === undefined && !partial && !this.supposition;
    if (action === 'delete') {
      if (isSure && (tree || lossless || !this.isFolder(path))) this.predicted.remove(path);
    } else if (!isSure || (tree && from === undefined)) {
      if ((tree || noFollow) && !linkless) this.linkHazards.mayGainLinks(path, by);
    } else if (folder) for (const made of [...ancestors(path).reverse(), path]) this.predicted.make(made, 'folder');
    else if (!tree && !noFollow && !existing && this.world.replay) this.predicted.make(path, 'file');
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
    const { noFollow, linkless, ...details } = options;
    const follows = !noFollow && action !== 'delete' && action !== 'move';
    const place = this.place(value, shell, follows);
    const folderName = shell.cwd === this.world.cwd ? 'this folder' : (shell.cwd ?? 'the folder that it is in');
    const shown = value.shown === '.' ? folderName : clipped(withEllipses(value.shown), 120);
    const effect: FileEffect = { action, program, shown, ...details, ...place };
    if (value.partial || options.partial) effect.partial = true;
    if (value.deep) effect.tree = true;
    if (shell.elsewhere) effect.elsewhere = shell.elsewhere;
    if (this.supposition) effect.supposing = this.supposition.condition;
    const isNewChange =
      isChange(effect) &&
      this.changed.size < this.changed.add(`${action} ${effect.tree} ${effect.path} ${effect.glob}`).size;
    if (!this.supposition || isNewChange) this.effects.files.push(effect);
    if (action === 'read' && this.isSecret(effect, value)) this.effects.readsSecrets = true;
    if (!isChange(effect)) return effect;

    this.changeCount++;
    if (this.linkHazards.mayDivert(effect, follows, by)) effect.divertible = true;
    this.predict(effect, options, by);
    // U+FFFD is what is left of a byte that was lost on the way here.
    const uncertain =
      value.open ||
      value.viaLinks ||
      value.text.includes('\ufffd') ||
      (shell.cwdUncertain && !value.text.startsWith('/')) ||
      /(^|\/)\.\.(\/|$)/.test(effect.glob ?? '');
    if (effect.path === undefined || uncertain || (!isKnown(value) && value.glob === undefined)) {
      effect.unsure = true;
      this.unknown({ kind: 'unknown-path', subject: shown });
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
    const listing = attempt(UNREACHABLE, () => opendirSync(folder, { bufferSize: 512 }));
    for (let seen = 0, entry = listing?.readSync(); entry && seen < NAMES_SCANNED_FOR_FLAGS; seen++) {
      if (entry.name.startsWith('-')) found.push(entry.name);
      entry = listing?.readSync();
    }
    listing?.closeSync();
    this.flagNames.set(folder, found);
    return found;
  }
}
