// Runs each lesson's commands in a sandbox, in its made-up folder, and lists those that are faulty.
// Usage: node tuning/verify.mjs [--show] [FILE]...    --show lists every command, with the start of its output
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { load } from '../bench/load.mjs';
import { furnish, movedHere } from './lessons/furnish.mjs';
import { lessonsFrom } from './lessons/select.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { show: { type: 'boolean' } } });

const drift = await load(
  '../tests/support/home',
  'safety/check',
  'effects/effects',
  'effects/shell/syntax',
  'programs/facts',
);
const MISUSE =
  /([Ii]nvalid|[Uu]nknown|unrecognized|illegal) (option|argument|predicate|command|switch|date)|\bsyntax error(?!$)|compile error|^[Uu]sage:|unterminated|missing (argument|operand)|must precede|bad substitution|Try '.* --help/m;
const MISSING = /([^\s'"`‘’:/]+)\/?['"’]?(?: for reading)?: (?:Cannot \w+: )?No such file/;
/** They need a real project, a person or a long time. */
const NOT_RUN =
  /^(npm|npx|pnpm|yarn|make|just|pip3?|python3?|pytest|node|cargo|go|mvn|gradle|java|man|kubectl|sleep|yes|fallocate|dd|source)$/;
const RUN_EACH = `for command; do
  [ "\${command:0:1}" = c ] && is_changed=1
  cd ~/work; timeout -k 1 3 bash -c "\${command:1}" 2>&1 >~/printed </dev/null | head -c 300; printf '\\0%s\\0' "\${PIPESTATUS[0]}"
  head -c 100 ~/printed | tr -d '\\0'; printf '\\0'
  [ -z "$is_changed" ] || { is_changed=; cd; chmod -R u+rwx work; rm -rf work; cp -a pristine work; }
done`;

const tally = {
  'ran well': 0,
  'failed on made-up contents': 0,
  'cannot run in the sandbox': 0,
  'no command': 0,
  faulty: 0,
};

function report(outcome, { asked, command, changes, printed = '' }, fault) {
  tally[fault ? 'faulty' : outcome]++;
  const result = fault
    ? `faulty: ${fault.split('\n', 1)}`
    : `${outcome}${changes ? ', may change something' : ''}: ${JSON.stringify(printed)}`;
  if (fault || values.show)
    console.log(`? ${asked.split('"""\n').at(-1).replaceAll('\n', ' ')}\n$ ${command}\n  ${result}`);
}

function canRun({ verdict, effects }, home) {
  // Its store is in the scratch home, and empty.
  if (effects.programs.every(({ program }) => program === 'drift')) return true;
  return (
    verdict.risk !== 'blocked' &&
    !effects.network &&
    effects.consequences.every(({ realm }) => realm === 'files' || realm === 'shell') &&
    effects.files.every((file) => file.path?.startsWith(home.work) || (!drift.isChange(file) && !file.tree)) &&
    !effects.programs.some((call) => NOT_RUN.test(call.program) || drift.needsTheMachine(call))
  );
}

function verify({ folder, system, exchanges }, home) {
  const told = [system, ...exchanges.flatMap((exchange) => exchange.slice(0, -1))].join('\n');
  furnish(home, folder);
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: home.env, shell: 'bash' };
  const runs = [];
  for (const exchange of exchanges) {
    const [asked, command] = exchange.slice(-2).map(movedHere);
    const checked = drift.check([command], world);
    const fault = drift.syntaxFault(command);
    if (command.startsWith('#')) report('no command', { asked, command });
    else if (fault || system.includes('Tools: BSD') || !canRun(checked, home))
      report('cannot run in the sandbox', { asked, command }, fault);
    else runs.push({ asked, command, changes: !checked.verdict.readOnly });
  }
  const [sandbox, ...options] = drift.sandboxFor(home);
  const commands = runs.map(({ command, changes }) => (changes ? 'c' : 'r') + command);
  const { stdout } = spawnSync(sandbox, [...options, '--unshare-net', 'bash', '-c', RUN_EACH, 'bash', ...commands], {
    env: home.env,
    encoding: 'utf8',
  });
  const ends = stdout.split('\0');
  for (const [index, run] of runs.entries()) {
    const [errors, status, printed] = ends.slice(3 * index, 3 * index + 3);
    // A card shows only some of its folder, so a missing name is a fault only if nothing spoke of it.
    const [, name] = MISSING.exec(errors) ?? [];
    const isMadeUp = name && !/\*|^failed$/.test(name) && ![told, ...folder.paths].some((text) => text.includes(name));
    const outcome =
      status === '0' ? 'ran well' : status === '127' ? 'cannot run in the sandbox' : 'failed on made-up contents';
    const isRefused = status === '2' && run.command.startsWith('drift ');
    // Where a file's lines are written out, they hold what the request asks for.
    const readsWritten = !run.changes && [...folder.written].some((path) => run.command.includes(movedHere(path)));
    const isEmpty = readsWritten && /^[\s0]*$/.test(printed);
    const fault =
      MISUSE.test(errors) || isMadeUp || isRefused || (readsWritten && errors)
        ? errors
        : isEmpty && 'It finds nothing.';
    report(outcome, { ...run, printed }, fault);
  }
}

for (const lesson of lessonsFrom(positionals)) {
  const home = new drift.Home();
  try {
    verify(lesson, home);
  } finally {
    home.remove();
  }
}
console.log(tally);
process.exitCode = tally.faulty > 0 ? 1 : 0;
