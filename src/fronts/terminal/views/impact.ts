// The preview, and the line about undo.

import { shortPath } from '../../../core/paths.ts';
import { byteSize, count, listed } from '../../../core/words.ts';
import type { World } from '../../../effects/world.ts';
import { type Item, type ItemStatus, isInGit, type Preview } from '../../../preview/preview.ts';
import type { Confinement } from '../../../sandbox/confinement.ts';
import type { Coverage } from '../../../workflow/impact.ts';
import { coverageText, previewLimitText } from '../../wording/limits.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';

const STATUSES: Record<ItemStatus, { sign: string; colour: 'red' | 'yellow' | 'blue' | 'green' }> = {
  deleted: { sign: '-', colour: 'red' },
  changed: { sign: '~', colour: 'yellow' },
  moved: { sign: '>', colour: 'blue' },
  created: { sign: '+', colour: 'green' },
};
const DOING: Record<ItemStatus, string> = {
  deleted: 'deletes',
  changed: 'changes',
  moved: 'moves',
  created: 'creates',
};
const NAMES_SHOWN = 6;

/** "deletes 14 files (3.2 MB), changes 2, creates 1" */
export function tally(everything: readonly Item[], verbs: Record<ItemStatus, string> = DOING): string {
  const items = everything.filter((item) => !isInGit(item));
  let saidFiles = false;
  const parts = Object.entries(verbs).flatMap(([status, verb]) => {
    const all = items.filter((item) => item.status === status);
    const files = all.filter((item) => !item.folder);
    if (all.length === 0) return [];
    if (files.length === 0) return [`${verb} ${count(all.length, 'folder')}`];
    const size = status === 'deleted' ? ` (${byteSize(files.reduce((sum, { bytes }) => sum + bytes, 0))})` : '';
    const amount = saidFiles ? count(files.length, '', '').trim() : count(files.length, 'file');
    saidFiles = true;
    const folders =
      status === 'moved' && all.length > files.length ? ` and ${count(all.length - files.length, 'folder')}` : '';
    return [`${verb} ${folders ? count(files.length, 'file') : amount}${size}${folders}`];
  });
  const inGit = items.length < everything.length ? [`${verbs.changed} git's own data`] : [];
  return [...parts, ...inGit].join(', ');
}

/** The most telling first: losses before additions, and files before folders. git's own are told in its terms. */
export function itemRows(page: Output, all: readonly Item[], world: World, most: number = NAMES_SHOWN): string[] {
  const items = all.filter((item) => !isInGit(item));
  const targets = new Set(items.map(({ to }) => to));
  const order = Object.keys(STATUSES);
  const weight = ({ status, folder }: Item): number => order.indexOf(status) + (folder && status !== 'moved' ? 4 : 0);
  const weighed = items
    .map((item) => ({ item, weight: weight(item) }))
    .sort((a, b) => a.weight - b.weight || (a.item.path < b.item.path ? -1 : 1));
  const shown = weighed
    .slice(0, items.length > most + 1 ? most : undefined)
    .flatMap(({ item: { status, path, folder, to } }) => {
      const { sign, colour } = STATUSES[status];
      const suffix = to
        ? ` → ${shortPath(to, world)}`
        : status === 'deleted' && targets.has(path)
          ? ' (overwritten)'
          : '';
      const name = `${shortPath(path, world)}${folder ? '/' : ''}${suffix}`;
      return page.rows(oneLine(name), {
        label: `${' '.repeat(11)}${page.paint[colour](sign)} `,
        indent: 13,
        code: true,
      });
    });
  const rest = items.length > most + 1 ? [`and ${count(items.length - most, 'more path')}`] : [];
  return [...shown, ...rest.flatMap((text) => page.rows(page.paint.dim(text), { indent: 13 }))];
}

export function previewHeadline({ kind, items, incomplete }: Preview): { headline: string; source: string } {
  return {
    headline: tally(items) || (incomplete.length > 0 ? 'incomplete' : 'no file changes'),
    source: kind === 'rehearsal' ? '(rehearsed on a throw-away copy)' : '(from reading the command)',
  };
}

/** `isExplained`: another line says why the command's effects are not known. */
export function previewRows(
  page: Output,
  preview: Preview,
  world: World,
  most?: number,
  isExplained: boolean = false,
): string[] {
  const { items, incomplete } = preview;
  const { headline, source } = previewHeadline(preview);
  const caveats = incomplete
    .filter(({ kind }) => !isExplained || kind !== 'not-understood')
    .map(
      (limit) =>
        `${items.length > 0 ? `${page.paint.yellow('incomplete')}: ` : ''}${oneLine(previewLimitText(limit, world))}`,
    );
  return [
    ...page.field('Preview', [
      `${incomplete.length > 0 && items.length === 0 ? page.paint.yellow(headline) : headline} ${page.paint.dim(source)}`,
    ]),
    ...itemRows(page, items, world, most),
    ...page.field('', caveats),
    ...page.field('Git', (preview.gitSummary ?? []).map(oneLine)),
  ];
}

function sandboxText({ writable, readOnly, network }: Confinement, world: World): string[] {
  const names = (paths: string[]): string =>
    listed(
      paths.map((path) => (path === world.cwd ? 'this folder' : shortPath(path, world))),
      4,
    );
  return [
    `It can write ${writable.length > 0 ? `to ${names(writable)}, and ` : 'only '}to a private temporary folder.`,
    ...(readOnly.length > 0 ? [`These stay read-only: ${names(readOnly)}.`] : []),
    network ? 'It has the network, but no credentials.' : 'It has no network and no credentials.',
  ];
}

export function sandboxRows(page: Output, { sandbox }: Coverage, world: World): string[] {
  return page.field('Sandbox', sandbox ? [oneLine(sandboxText(sandbox, world).join(' '))] : []);
}

/** It follows the word "Undo". */
export function undoText(page: Output, coverage: Coverage, world: World): string {
  const text = oneLine(coverageText(coverage, world));
  return coverage.full || (coverage.survey && coverage.certainty !== 'known') ? text : page.paint.yellow(text);
}
