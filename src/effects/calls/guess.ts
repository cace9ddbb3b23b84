// What the arguments suggest where no entry says what they mean. A guess can raise the risk, and never lowers it.
import { basename } from 'node:path';
import { clipped, names } from '../../core/words.ts';
import { after, type Value } from '../shell/value.ts';
import type { Call } from './call.ts';

const WORDS_JUDGED = 5;
const DESTROYING = new Set(
  names(`delete del destroy rm rmi rb remove purge prune drop dropdb wipe erase nuke terminate truncate flush flushall flushdb
    obliterate teardown uninstall unpublish unregister deregister decommission expunge forget reset revert`),
);
/** After one of these, a word such as `delete` is a name and not the verb. */
const OTHER_VERBS = new Set(
  names(`list ls get describe show view status inspect info search history version help top ps whoami outdated why explain cat
    create add set unset update upgrade install apply start stop restart scale patch edit put push pull copy cp mv move sync
    import export login logout enable disable attach detach ssh scp invoke call publish rename restore tag untag build init
    new open close merge submit send upload download use switch rollback resize reboot kill connect`),
);
const RESETS_DATABASE =
  /\b(migrate[: ](fresh|refresh|\w+ zero)|db[: ](schema:load|setup)|ecto\.(drop|reset)|downgrade base|reset_db)\b/;
const DESTROYING_FLAG = /^--(force-reset|accept-data-loss|delete|delete-all|destroy|purge|wipe)(=true)?$/;
/** What usually stands before shell text that a program will run. */
const BEFORE_SHELL_TEXT = /^(-[a-z]?[cex]|--|-{0,2}(run|exec|execute|command|cmd|shell|call))$/;

/** The verb in `delete-stack`, `apps:destroy` or `deleteVolume`. */
function hasVerb(verbs: Set<string>, word: string): boolean {
  return word.split(':').some((part) => verbs.has(part.replace(/^(batch|force|admin)-/, '').replace(/[-_A-Z].*/s, '')));
}

export function judgeByVerb(call: Call, args: readonly Value[]): void {
  const all = args.map(({ text }) => text);
  if (all.some((word) => /^(--dry-?run(=true)?|--help|-h)$/.test(word))) return;
  const words = all
    .filter((word) => /^[a-z][\w:.-]{0,80}$/i.test(word) && !/^(?!ecto).*\./.test(word))
    .slice(0, WORDS_JUDGED);
  const verb = words.find((word) => hasVerb(DESTROYING, word) || hasVerb(OTHER_VERBS, word));
  if (
    (verb && hasVerb(DESTROYING, verb)) ||
    RESETS_DATABASE.test(words.join(' ')) ||
    all.some((word) => DESTROYING_FLAG.test(word))
  )
    call.destroys('system', `${clipped(words.join(' '), 60)} sounds as if it removes something for good`.trim());
}

function shellTextIn(arg: Value, previous: string): Value | undefined {
  if (!/\s/.test(arg.text)) return undefined;
  const [, option = ''] = /^(--[\w-]+)=/.exec(arg.text) ?? [];
  if (BEFORE_SHELL_TEXT.test(option)) return after(arg, option.length + 1);
  return BEFORE_SHELL_TEXT.test(previous) ? arg : undefined;
}

/** The program may be a launcher, so each known command among its arguments counts as if it ran. */
export function mayLaunch(call: Call, args: readonly Value[]): void {
  const { collector } = call;
  // The outer guess tries every later word anyway.
  if (collector.supposition?.lastWord && collector.supposition.lastWord === args.at(-1)) return;
  const supposition = { condition: { kind: 'launcher', name: call.program } as const, lastWord: args.at(-1) };
  collector.supposing(supposition, () => {
    for (const [index, arg] of args.entries()) {
      const previous = args[index - 1]?.text ?? '--';
      const text = shellTextIn(arg, index === 0 && call.args[0] === arg ? '' : previous);
      if (text) call.script(text);
      // A package's program may carry a version, as in rimraf@5.
      const name = arg.text.replace(/(?<=.)@[^/]*$/, '');
      const entry = text
        ? undefined
        : (collector.catalog.entryFor(basename(name).toLowerCase()) ?? collector.catalog.entryFor(name));
      // A path such as src/reboot is far more often a file to work on.
      if (!entry || (name.includes('/') && !/(^|\/)(s?bin|\.bin)\/[^/]+$/.test(name) && previous !== '--')) continue;
      if (!entry.traits.has('harmless') || previous === '--')
        call.run([{ ...arg, text: name }, ...args.slice(index + 1)]);
    }
  });
}
