// Code in other languages. It is never proved harmless, only searched for harm.

import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { judgeByVerb, mayLaunch } from '../calls/guess.ts';
import { literal, unknown, type Value } from '../shell/value.ts';

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\x60[^\x60]*\x60`;
const STRINGS = new RegExp(STRING, 'g');
const RUNS_SHELL =
  /\b(system|popen|Popen|exec(Sync|File|FileSync)?|spawn(Sync)?|run|call|check_call|check_output|getoutput|shell_exec|passthru|execute|do shell script)\b\s*\(?\s*\[?\s*(?=f?["'`])/g;
const DELETES =
  /\b(rmtree|remove_tree|rm_rf?|rm_f|rmSync|rmdirSync|unlinkSync|removeSync|removedirs|unlink|rimraf|os\.remove|fs(?:\.promises)?\.rm|File(?:Utils)?\.(?:delete|rm|remove\w*)|Deno\.remove)\b\s*\(?\s*/g;
const HOME_CALL =
  /^(os\.path\.)?expanduser\(["']~\/?["']\)|^(pathlib\.)?Path\.home\(\)\s*[,)]|^(os|require\(["']os["']\))\.homedir\(\)\s*[,)]|^(process\.env\.HOME|os\.environ\[["']HOME["']\]|Dir\.home|\$ENV\{HOME\}|ENV\[["']HOME["']\])\s*([,);]|$)/;

const unquoted = (string: string): string => string.slice(1, -1).replace(/\\(["'\\])/g, '$1');

function searchForHarm(call: Call, code: Value): void {
  const { text } = code;
  // The same text with the inside of its strings blanked, so that a name in a string is no call.
  const bare = text.replace(STRINGS, (string) => string.charAt(0).padEnd(string.length - 1) + string.charAt(0));
  const following = (match: RegExpExecArray): string => text.slice(match.index + match[0].length).slice(0, 500);
  for (const match of bare.matchAll(RUNS_SHELL)) {
    const [list = ''] = new RegExp(String.raw`^(?:f?(?:${STRING})[\s,[]*)+`).exec(following(match)) ?? [];
    const words = (list.match(STRINGS) ?? []).map((string) => literal(unquoted(string)));
    if (words.length > 1) call.run(words);
    else if (words[0]) call.script(words[0]);
  }
  for (const match of bare.matchAll(DELETES)) {
    const rest = following(match);
    const [, path] = new RegExp(String.raw`^(${STRING})\s*(?:[,);]|$)`).exec(rest) ?? [];
    const target = HOME_CALL.test(rest)
      ? call.inHome('')
      : path
        ? literal(unquoted(path))
        : { ...unknown('what its code names'), partial: true };
    call.files('delete', target, { tree: true });
  }
  if (/\b(urlopen|requests\.get|fetch|https?\.get)\b/.test(bare) && /\b(exec|eval)\s*\(/.test(bare))
    call.runsCode({ download: true });
  if (/\bfork\b/.test(bare) && /\bwhile\s*\(?\s*(fork|1|true)\b|\bloop\b/i.test(bare)) {
    call.collector.consequence({
      rule: 'fork-bomb',
      severity: 'catastrophic',
      realm: 'processes',
      cause: { kind: 'fork-bomb' },
    });
  }
}

/** With no code given, the program reads it from its input. */
export function runsInlineCode(call: Call, codes: readonly Value[]): void {
  for (const code of codes.length > 0 ? codes : [call.input ?? unknown('what is piped to it', call.stdin)]) {
    call.runsCode(code);
    searchForHarm(call, code);
  }
}

/** In Perl, Ruby and PHP, text in backticks is a shell command. */
export function backticks(call: Call, given: Given): void {
  const codes = given.values('CODE');
  for (const { text } of codes.length > 0 ? codes : [call.input ?? literal('')])
    for (const string of text.match(STRINGS) ?? []) if (string.startsWith('`')) call.script(literal(unquoted(string)));
}

/** `python -m NAME` is the program of that name, where there is one. */
export function pythonModule(call: Call, given: Given): void {
  const [module = literal(''), words] = [given.value('MODULE'), given.values('WORD')];
  const hasEntry = call.collector.catalog.entryFor(module.text)?.traits.has('python-module');
  if (hasEntry) return void call.run([module, ...words]);
  call.opaque(`runs the module ${module.shown}`);
  judgeByVerb(call, words);
  mayLaunch(call, [module, ...words]);
}
