// Shells and script languages. Shell code is followed. Other code is never proved harmless, only searched for harm.
import type { Call, Family, Rule } from '../call.ts';
import { fork } from '../shell-state.ts';
import { concat, literal, unknown, type Value } from '../value.ts';
import type { ShellName } from '../world.ts';
import { judgeByVerb } from './verbs.ts';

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
  if (/^(perl|ruby|php)/.test(call.program)) {
    for (const string of text.match(STRINGS) ?? []) if (string.startsWith('`')) call.script(literal(unquoted(string)));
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
    call.ledger.consequence({
      rule: 'fork-bomb',
      severity: 'catastrophic',
      realm: 'processes',
      message: 'The script forks without end: a fork bomb.',
    });
  }
}

function shell(call: Call): void {
  const options = call.leadingOptions(
    'o O rcfile init-file',
    call.args.filter(({ text }) => !/^\+[a-z]$/.test(text)),
  );
  const [first, ...rest] = options.operands;
  const dialect: ShellName = call.program === 'zsh' || call.program === 'fish' ? call.program : 'bash';
  const state = fork(call.shell, { dialect, aliases: new Map(), unusualExpansion: options.has('O') });
  if (options.hasExactly('n') && !options.has('i')) return void call.files('read', options.operands);
  if (options.has('i l login rcfile init-file') || !/^(sh|bash|dash|ash)$/.test(call.program))
    call.opaque('runs its start-up files too');
  if (options.has('c command')) {
    call.settle(rest);
    state.variables.set('0', rest.slice(0, 1));
    state.variables.set('@', rest.slice(1));
    return void call.script(options.value('command') ?? first ?? unknown('its argument'), { shell: state });
  }
  if (first && first.text !== '-' && first.text !== '/dev/stdin' && !options.has('s')) {
    call.runsFile(first);
    return void call.opaque(`runs ${first.shown}, which Drift cannot see into`);
  }
  const piped = Object.keys(call.stdin).length > 0;
  const code = call.input;
  if (piped && !code && !call.stdin.download && !call.stdin.rerun) {
    call.hazard(
      'unseen-code',
      'system',
      `${call.program} runs commands that are made up as it goes, unseen. Safer: look at them first, without the last pipe.`,
    );
  }
  call.script(code ?? unknown('its input', call.stdin), { shell: state, stdin: {} });
}

/** `inline` names the flags whose value is code. */
function language(inline: string, valued: string = ''): Rule {
  return (call) => {
    if (call.args.length === 1 && call.mentions('-V -v -version version')) return;
    const options = call.leadingOptions(`${inline} ${valued}`);
    const codes = options.values(inline).filter((code) => code !== undefined);
    const [script, ...operands] = options.operands;
    const module = call.program.startsWith('python') ? options.value('m') : undefined;
    if (module) {
      const args = call.args.slice(call.args.indexOf(module) + 1);
      if (module.text === 'json.tool' && call.options('indent', args).operands.length < 2)
        return void call.files('read', options.operands);
      return module.text === 'pip' ? call.run([module, ...args]) : call.opaque(`runs the module ${module.shown}`);
    }
    call.opaque();
    if (/^(perl|ruby)/.test(call.program) && options.has('i')) {
      const files = codes.length > 0 ? options.operands : operands;
      const suffix = options.value('i');
      call.files('edit', suffix?.text ? files.flatMap((file) => [file, concat([file, suffix])]) : files);
    }
    if (codes.length === 0 && script && script.text !== '-') {
      call.runsFile(script);
      return judgeByVerb(call, operands);
    }
    for (const code of codes.length > 0 ? codes : [call.input ?? unknown('its input', call.stdin)]) {
      call.runsCode(code);
      searchForHarm(call, code);
    }
  };
}

export const INTERPRETERS: Family = {
  'sh bash dash ash zsh ksh mksh fish csh tcsh': shell,
  'python pypy': language('c', 'm W X'),
  'node nodejs tsx ts-node': language('e p eval print', 'r require import'),
  'perl ruby': language('e E', 'i? I M? m? r F?'),
  php: language('r', 'd c'),
  'lua osascript Rscript julia tclsh expect pwsh': language('e c'),
};
