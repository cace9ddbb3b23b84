// What a preview cannot show and what undo cannot take back, in words.

import { shortPath } from '../../core/paths.ts';
import { listed, type Wording, worded } from '../../core/words.ts';
import type { World } from '../../effects/world.ts';
import type { Obstacle, PreviewLimit } from '../../preview/preview.ts';
import type { OtherEffect } from '../../store/runs/record.ts';
import type { Gap } from '../../store/snapshot/survey.ts';
import type { Coverage } from '../../workflow/impact.ts';
import type { Losses } from '../../workflow/losses.ts';
import { conditionText } from './reasons.ts';

const OBSTACLES: Record<Obstacle, string> = {
  missing: 'is not there',
  'not-folder': 'is not a folder',
  folder: 'is a folder',
  link: 'is a link',
  'not-empty': 'is not empty',
  'read-only': 'is read-only',
  unreadable: 'is unreadable',
  'into-itself': 'cannot go into itself',
};

const PREVIEW_LIMITS: Wording<PreviewLimit> = {
  'not-understood': 'Its effects are not fully known.',
  conditional: 'Some of this depends on a test that it makes as it runs.',
  'too-many-files': 'There are more files than could be counted in time.',
  'will-fail': ({ program, path, obstacle }) => `${program} will probably fail: ${path} ${OBSTACLES[obstacle]}.`,
  'new-permissions': ({ program }) => `${program} then depends on the permissions that an earlier step sets.`,
  'may-not-write': ({ program, path }) => `${program} may not be allowed to write to ${path}.`,
  'writes-through-link': ({ program, path }) => `${program} may write through the link ${path}.`,
  'takes-link-target': ({ program, path }) => `${program} also takes what the link ${path} leads to.`,
  link: ({ program, path }) => `${path} is a link, which ${program} may follow or replace.`,
  'may-delete': ({ program, shown, supposing }) => `${conditionText(supposing)}: ${program} deletes ${shown}.`,
  'unknown-matches': ({ program, action, path, shown = `files in ${path === '.' ? 'this folder' : path}` }) =>
    `${program} ${action === 'delete' || action === 'move' ? action : 'write'}s ${shown}; which ones is known only when it runs.`,
  'rehearsal-acl': 'Some of these files or folders have an ACL, and a rehearsal cannot change those.',
  'rehearsal-stopped': ({ limit }) => `The rehearsal was stopped at its limit on ${limit}.`,
  'rehearsal-hindered': ({ said }) => `The rehearsal could not do all that the real run can: ${said}`,
  'rehearsal-failed': ({ exitCode, said }) =>
    `In the rehearsal it failed with exit code ${exitCode}${said ? `: ${said}` : '.'}`,
};

export function previewLimitText(limit: PreviewLimit, world: World): string {
  return worded(PREVIEW_LIMITS, 'path' in limit ? { ...limit, path: shortPath(limit.path, world) } : limit);
}

const GAP_CAUSES: Record<Gap['why'], string> = {
  cloud: 'cloud storage',
  'too-many': 'too many files to save',
  'too-large': 'too large to save',
  'link-only': 'too large to copy, so kept only against deletion',
  credentials: 'credentials are saved only where the command names them',
  'no-project': 'it is no project, so only the plain files directly in it are saved',
  dropped: 'its copy was dropped to free space',
  unreadable: 'unreadable',
  special: 'a socket or device',
  'other-names': 'its other hard links change too',
  diverted: 'an earlier step may make this a link to another place',
};

export function gapsText(gaps: readonly Gap[], world: World): string[] {
  return Object.entries(GAP_CAUSES).flatMap(([why, cause]) => {
    const paths = gaps.filter((gap) => gap.why === why).map(({ path }) => shortPath(path, world));
    return paths.length > 0 ? [`${listed(paths, paths.slice(0, 4).join().length > 80 ? 1 : 4)} (${cause})`] : [];
  });
}

export function otherEffectsText(effects: readonly OtherEffect[], world: World): string[] {
  const wording: Wording<OtherEffect> = {
    shell: "the shell's state",
    network: 'other machines',
    processes: 'processes',
    packages: 'installed packages',
    database: 'databases',
    containers: 'containers',
    cloud: 'remote resources',
    system: "the system's state",
    drift: "Drift's own settings and records",
    servers: 'the servers that it reaches',
    'background-writes': 'files that its background jobs write later',
    'unnamed-files': 'files that the command does not name',
    'new-files': ({ folders }) => `unnamed new files in ${listed(folders.map((folder) => shortPath(folder, world)))}`,
    described: ({ text }) => text,
  };
  const texts = effects.map((effect) => worded(wording, effect));
  return texts.length > 0 ? [`changes to ${listed(texts, 6)}`] : [];
}

export function lossesText({ gaps, hitsStore }: Losses, world: World): string {
  const lost = [...gapsText(gaps, world), ...(hitsStore ? ["Drift's own settings or saved copies"] : [])];
  return `It would destroy what undo cannot bring back: ${lost.join('; ')}.`;
}

export function coverageText({ roots, survey, beyond, certainty, full }: Coverage, world: World): string {
  if (full) return survey ? 'covers all of it.' : 'is not needed.';
  const outside = { known: [], rehearsed: [], blind: ['what it may write outside this folder'] }[certainty];
  const missing = [...gapsText(survey?.gaps ?? [], world), ...otherEffectsText(beyond, world), ...outside];
  if (!survey)
    return roots.length > 0 ? 'is off, so this cannot be undone.' : `cannot take back ${missing.join('; ')}.`;
  if (certainty === 'known') return `cannot take back ${missing.join('; ')}. It covers the rest.`;
  const limit = missing.length > 0 ? ` It cannot take back ${missing.join('; ')}.` : '';
  return certainty === 'blind'
    ? `covers this folder.${limit}`
    : `covers this folder, and all that changed in the rehearsal. The real run could change more.${limit}`;
}
