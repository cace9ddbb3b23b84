import { names } from '../core/words.ts';
import type { Call, Family, Rule } from './call.ts';
import { ARCHIVES } from './families/archives.ts';
import { BUILTINS } from './families/builtins.ts';
import { CLOUDS } from './families/clouds.ts';
import { CONTAINERS } from './families/containers.ts';
import { DATABASES } from './families/databases.ts';
import { DISKS } from './families/disks.ts';
import { FILES } from './families/files.ts';
import { GIT } from './families/git.ts';
import { INTERPRETERS } from './families/interpreters.ts';
import { MACOS } from './families/macos.ts';
import { NETWORK } from './families/network.ts';
import { PACKAGES } from './families/packages.ts';
import { READERS } from './families/readers.ts';
import { SEARCH } from './families/search.ts';
import { SYSTEM } from './families/system.ts';
import { TEXT } from './families/text.ts';
import { WRAPPERS } from './families/wrappers.ts';

export const FAMILIES: readonly Family[] = [
  BUILTINS,
  READERS,
  FILES,
  TEXT,
  SEARCH,
  WRAPPERS,
  INTERPRETERS,
  GIT,
  ARCHIVES,
  NETWORK,
  SYSTEM,
  DISKS,
  PACKAGES,
  CONTAINERS,
  CLOUDS,
  DATABASES,
  MACOS,
];

const found = new Map<string, Rule | undefined>();

/** Searched on demand: indexing every name would cost each start more than its few look-ups do. */
function named(name: string): Rule | undefined {
  if (!found.has(name)) {
    const holds = (key: string): boolean => key.includes(name) && names(key).includes(name);
    found.set(name, FAMILIES.flatMap((rules) => rules[Object.keys(rules).find(holds) ?? ''] ?? [])[0]);
  }
  return found.get(name);
}

/** Homebrew installs GNU's tools with a `g` in front. */
const GNU_PREFIX =
  /^g(?=(rm|mv|cp|ln|ls|dd|sed|find|grep|xargs|tar|sort|head|tail|stat|date|du|chmod|chown|shred|timeout|truncate)$)/;

export function ruleFor(call: Call): Rule | undefined {
  const { program } = call;
  const rule =
    named(program) ??
    named(
      program
        .replace(GNU_PREFIX, '')
        .replace(/^(mkfs|fsck|newfs)[._].*|(?<=^(?:python|pip|perl|ruby|php|lua))[\d.]+$/, '$1'),
    );
  if (rule || program === program.toLowerCase()) return rule;
  // On macOS's usual file system, RM is rm.
  const folded = named(program.toLowerCase());
  if (folded) call.opaque('may be another program than its lower-case namesake');
  return folded;
}

export function isKnownProgram(name: string): boolean {
  return named(name) !== undefined;
}

export function isBuiltin(name: string): boolean {
  return /^(type|help|times|kill|time)$/.test(name) || Object.keys(BUILTINS).some((key) => names(key).includes(name));
}
