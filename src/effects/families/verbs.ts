// Tools with subcommands: `tool [noun…] verb`. A table row says what is special, and the verb decides the rest.
import { clipped, names } from '../../core/words.ts';
import type { Call, Rule } from '../call.ts';
import type { Realm } from '../effects.ts';
import type { Options } from '../options.ts';
import type { Value } from '../value.ts';

const LOOKING = new Set(
  names(
    'list ls get describe show view status inspect info logs log search history version help top ps whoami outdated why explain cat',
  ),
);
const DESTROYING = new Set(
  names(`delete del destroy rm rmi rb remove purge prune drop dropdb wipe erase nuke terminate truncate flush flushall flushdb
    obliterate teardown uninstall unpublish unregister deregister decommission expunge forget reset revert`),
);
const CHANGING = new Set(
  names(`create add set unset update upgrade install apply deploy run exec start stop restart scale patch edit put push pull
    copy cp mv move sync import export login logout enable disable attach detach ssh scp invoke call publish rename restore
    tag untag build init new open close merge submit send upload download use switch rollback resize reboot kill connect`),
);

export interface Subcommand {
  call: Call;
  options: Options;
  /** The nouns and the verb, joined by blanks: "volume rm". */
  phrase: string;
  /** The operands after the verb. */
  operands: Value[];
}

export interface Tool {
  realm: Realm;
  /** Flags that take a value. */
  valued?: string;
  /** Words that stand before the verb, or how many such words there may be. */
  nouns?: string | number;
  /** Phrases that only look, beside those with a common looking verb. */
  looks?: RegExp;
  /** Phrases that do more than look, or less than destroy, whatever their verb suggests. */
  changes?: RegExp;
  /** Phrases that lose data, beside those with a common destroying verb. */
  destroys?: RegExp;
  /** Flags with which it only says what it would do. */
  dryRun?: string;
  offline?: boolean;
  /** It also changes files in the working directory, in ways that are not known. */
  local?: boolean;
  /** Names the cluster or account that it would reach. */
  target?(subcommand: Subcommand): string | undefined;
  /** Runs first. Returns true if it has said all there is to say. */
  special?(subcommand: Subcommand): unknown;
}

/** The verb in `delete-stack`, `apps:destroy` or `deleteVolume`. */
function verbsIn(word: string): string[] {
  return word.split(':').map((part) => part.replace(/^(batch|force|admin)-/, '').replace(/[-_A-Z].*/s, ''));
}

const has = (verbs: Set<string>, word: string): boolean => verbsIn(word).some((verb) => verbs.has(verb));

function verbIndex(words: string[], { nouns = 0, looks, changes, destroys }: Tool): number {
  if (typeof nouns === 'string') {
    const index = words.findIndex((word) => !names(nouns).includes(word));
    return index < 0 ? words.length - 1 : index;
  }
  const last = Math.min(nouns, words.length - 1);
  const index = words.slice(0, last).findIndex((word, at) => {
    const phrase = words.slice(0, at + 1).join(' ');
    // `gcloud run services list` and `aws logs tail` start with nouns that are verbs elsewhere.
    if (at === 0 && nouns > 1 && /^(run|logs?|deploy|build|connect)$/.test(word)) return false;
    return (
      [LOOKING, DESTROYING, CHANGING].some((verbs) => has(verbs, word)) ||
      [looks, changes, destroys].some((rule) => rule?.test(phrase))
    );
  });
  return index < 0 ? last : index;
}

function judge(subcommand: Subcommand, verb: string, tool: Tool): void {
  const { call, options, phrase } = subcommand;
  const described = clipped(phrase, 60);
  const special = tool.changes?.test(phrase);
  const onlyLooks =
    !special &&
    !tool.destroys?.test(phrase) &&
    (tool.looks?.test(phrase) || (has(LOOKING, verb) && !has(DESTROYING, verb) && !has(CHANGING, verb)));
  if (onlyLooks || (tool.dryRun && options.hasExactly(tool.dryRun))) {
    if (options.has('output-file outfile log-file save write')) call.opaque('writes its output to a file');
    return;
  }
  if (tool.destroys?.test(phrase) || (!special && has(DESTROYING, verb))) {
    call.destroys(
      tool.realm,
      `${described} removes data or resources for good`,
      tool.dryRun && `try --${names(tool.dryRun)[0]} first`,
    );
  } else call.changes(tool.realm, `${described} changes ${CHANGED[tool.realm]}`.trim());
  if (tool.local) call.opaque('may change files here too');
}

const CHANGED: Record<Realm, string> = {
  files: 'files',
  shell: 'the shell',
  network: 'something on another machine',
  processes: 'running processes',
  packages: 'installed packages',
  database: 'a database',
  containers: 'containers or images',
  cloud: 'remote resources',
  system: "the system's state",
};

export function tool(description: Tool): Rule {
  return (call) => {
    const options = call.options(description.valued);
    const { words } = options;
    const index = verbIndex(words, description);
    const subcommand = {
      call,
      options,
      phrase: words.slice(0, index + 1).join(' '),
      operands: options.operands.slice(index + 1),
    };
    const flagsOnly = call.words.slice(index + 1).every((word) => /^(--help|-h|-help|-v|-V|--version)$/.test(word));
    if (flagsOnly && call.mentions(words.length === 0 ? '--help -h -help -v -V --version' : '--help')) return;
    if (!description.offline) call.usesNetwork();
    const target = description.target?.(subcommand);
    if (target && !call.ledger.effects.targets.includes(target)) call.ledger.effects.targets.push(target);
    if (description.special?.(subcommand) !== true) judge(subcommand, words[index] ?? '', description);
  };
}

/** For a tool with no row: its verb can raise the risk, but never prove it harmless. */
export function judgeByVerb(call: Call, args: readonly Value[] = call.args): void {
  const options = call.options('', args);
  if (options.hasExactly('dry-run dryrun help h')) return;
  const words = options.words.filter((word) => /^[a-z][\w:-]*$/i.test(word)).slice(0, 4);
  const verb = words.find(
    (word) => [LOOKING, DESTROYING, CHANGING].some((verbs) => has(verbs, word)) && word !== 'run',
  );
  const resetsDatabase =
    /\b(migrate[: ](fresh|refresh|\w+ zero)|db[: ](schema:load|setup)|ecto\.(drop|reset)|downgrade base|reset_db)\b/.test(
      words.join(' '),
    );
  if (
    (verb && has(DESTROYING, verb)) ||
    resetsDatabase ||
    options.hasExactly('force-reset accept-data-loss delete delete-all destroy purge wipe')
  ) {
    call.destroys('system', `${clipped(words.join(' '), 60)} sounds as if it removes something for good`);
  }
}
