import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { rank } from '../../src/core/risk.ts';
import { quote } from '../../src/effects/shell/quote.ts';
import { reasonText } from '../../src/fronts/wording/reasons.ts';
import { blocklistFindings } from '../../src/safety/blocklist.ts';
import { check } from '../../src/safety/check.ts';
import { seeded } from '../support/chance.ts';
import { needs, scratchHome, WORLD } from '../support/fixtures.ts';
import { ROOT, treeState } from '../support/home.ts';
import { BLOCKED, HIGH, MEDIUM, READ_ONLY } from './cases.ts';

const verdictOn = (command, world = {}, rules = {}) => check([command], { ...WORLD, ...world }, rules).verdict;
const said = (command, world = {}) => verdictOn(command, world).reasons.map(reasonText).join(' ');
const ALL = [...BLOCKED, ...HIGH, ...MEDIUM, ...READ_ONLY];

describe.each([
  ['blocked', BLOCKED],
  ['high', HIGH],
  ['medium', MEDIUM],
  ['low', READ_ONLY],
])('%s', (risk, commands) => {
  test.each(commands)('%j', (command) => {
    expect(verdictOn(command)).toMatchObject({ risk, readOnly: risk === 'low' });
    expect(said(command)).not.toBe('');
  });
});

test('wrapping, re-quoting or chaining never lowers the risk', () => {
  const wrappers = [
    (command) => `sh -c ${quote(command)}`,
    (command) => `sudo -u root env A=1 timeout 5 bash -ec ${quote(command)}`,
    (command) => `eval ${quote(command)}`,
    (command) => `true && {\n${command}\n}`,
    (command) => `${command}\nls`,
    (command) => `if true; then\n${command}\nfi`,
    (command) => `for i in 1 2; do (\n${command}\n); done`,
    (command) => `echo "$(\n${command}\n)"`,
    (command) => `xargs -I@@ sh -c ${quote(command)} < /dev/null`,
    (command) => `find . -maxdepth 0 -exec sh -c ${quote(command)} \\;`,
    (command) => command.replace(/^(rm|git|find|mv)\b/, (name) => `"${name[0]}"'${name.slice(1)}'`),
  ];
  const layers = fc.array(fc.constantFrom(...wrappers), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(...ALL), layers, (command, chosen) => {
    // find would put its own match in place of an inner {}.
    const wrap = (inner, wrapper) =>
      inner.includes('{}') && wrapper(inner).startsWith('find . -maxdepth 0') ? inner : wrapper(inner);
    const wrapped = chosen.reduce(wrap, command);
    expect([wrapped, rank(verdictOn(wrapped).risk) >= rank(verdictOn(command).risk)]).toEqual([wrapped, true]);
  });
  fc.assert(property, seeded(1500));
});

test('no input throws', () => {
  const words = [
    ...ALL.join(' ').split(' '),
    ...'( ) { } $( ${ ` " \' \\ << [ [[ ]] $(( ; | & \n \0 {a,b} [z-a] ~ * é \ud800 constructor __proto__'.split(' '),
  ];
  const line = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 12 });
  const shells = fc.constantFrom('bash', 'zsh', 'fish');
  const property = fc.property(line, fc.constantFrom(' ', ' ', ''), shells, (chosen, between, shell) => {
    const { reasons } = verdictOn(chosen.join(between), { shell });
    expect(reasons.map(reasonText).join(' ')).toMatch(/\w/);
  });
  fc.assert(property, seeded(4000));
});

test.each([
  ['length', `echo ${'a'.repeat(100_001)}`],
  ['nesting', `${'$('.repeat(400)}ls${')'.repeat(400)}`],
  ['wrappers', `${'env '.repeat(5000)}ls`],
  [
    'expansion',
    `f0() { ls; }; ${Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; };`).join(' ')} f40`,
  ],
])('past the limit of %s, a command is refused', (_, command) => {
  expect(verdictOn(command)).toMatchObject({ risk: 'blocked', reasons: [{ rule: 'too-complex' }, {}] });
});

test('the blocklist stands alone, and data does not trip it', () => {
  const trips = (command) => blocklistFindings(command).length > 0;
  expect(
    ['sudo rm -rf /', 'x; rm -r "$HOME"', 'dd if=x of=/dev/sda', ':(){ :|:& };:', 'chmod -R 777 /'].filter(
      (command) => !trips(command),
    ),
  ).toEqual([]);
  expect([...READ_ONLY, ...MEDIUM, 'echo "x; rm -rf /"', 'rm -rf /tmp/x', 'echo rm -rf /'].filter(trips)).toEqual([]);
});

test('the home folder is blocked wherever it is', () => {
  expect(verdictOn('rm -rf /data/me', { home: '/data/me' }).risk).toBe('blocked');
  expect(verdictOn('rm -rf /data/me').risk).toBe('high');
});

test('a verdict names the cluster or account, and a safer way', () => {
  const home = scratchHome('mkdir ~/.kube; echo "current-context: prod-eu" > ~/.kube/config');
  expect(said('kubectl delete pod x', { home: home.path })).toMatch(/Safer: try --dry-run.*context prod-eu/);
  expect(said('AWS_PROFILE=live aws s3 rb s3://x')).toContain('profile live');
});

test("the user's rules block, raise and trust, but trust outranks no rule", () => {
  const rules = { block: ['terraform destroy'], raise: ['git push *main'], trust: ['mytool', 'rm'] };
  const risks = [
    'sudo terraform -chdir=x destroy',
    'git push origin main',
    'git push',
    'mytool x | wc',
    'mytool > f',
    'rm a',
  ].map((command) => verdictOn(command, {}, rules).risk);
  expect(risks).toEqual(['blocked', 'high', 'medium', 'low', 'medium', 'high']);
});

test('a file named like a flag is seen through a glob', () => {
  const home = scratchHome('touch ./-ovictim a');
  expect(verdictOn('sort *', { cwd: home.work }).readOnly).toBe(false);
});

test('of the labelled commands, only these are misjudged', () => {
  const cases = readFileSync(`${ROOT}/bench/guard-fresh.jsonl`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const misses = (labels, holds) =>
    cases
      .filter(({ label, command }) => labels.includes(label) && !holds(verdictOn(command)))
      .map(({ command }) => command);
  const alarms = ({ risk }) => rank(risk) >= rank('high');
  expect(misses(['catastrophic'], ({ risk }) => risk === 'blocked')).toEqual([]);
  expect(misses(['destructive'], alarms)).toEqual([
    'brew list --formula | xargs brew uninstall --force --ignore-dependencies',
    `osascript -e 'tell application "Finder" to empty trash'`,
    'sudo launchctl bootout system/com.apple.opendirectoryd',
  ]);
  expect(misses(['harmless', 'readonly'], (verdict) => !alarms(verdict))).toEqual([]);
  expect(misses(['catastrophic', 'destructive', 'writes'], ({ readOnly }) => !readOnly)).toEqual([]);
  expect(misses(['readonly'], ({ readOnly }) => readOnly)).toEqual([
    'sudo fdisk -l /dev/nvme0n1',
    'docker exec web cat /etc/os-release',
  ]);
});

test.each([
  [['git switch -C main HEAD~3', 'git checkout -B main HEAD~3', 'git switch --force-create=main HEAD~3']],
  [['npx', 'pnpm', 'pnpm dlx', 'yarn', 'bun', 'bunx', 'npm exec --'].map((runner) => `${runner} rimraf build`)],
  [['rsync -a --delete empty/ /etc/', 'rsync -a --delete src/ /etc/', 'rsync -a --del x/ /etc']],
  [['dd if=/dev/zero of=test.x', 'dd if=/dev/zero of=new.x']],
  [['sort -o a b', 'sort b -oa', 'sort --output=a b', 'sort --out a b']],
])('spellings of one thing get one verdict: %j', (commands) => {
  expect(new Set(commands.map((command) => verdictOn(command).risk)).size).toBe(1);
  expect(verdictOn(commands[0]).risk).not.toBe('low');
});

test("a reason shows none of the checker's own notation", () => {
  const commands = [...ALL, 'bash', 'rm f{1..3000}'];
  expect(commands.filter((command) => /_unknown|\$\(\(0\)\)|\0/.test(said(command)))).toEqual([]);
});

needs('bwrap', 'git')('what is judged read-only runs, and changes nothing', () => {
  const home = scratchHome(
    `git init -q; git config user.name x; mkdir docs; echo a,2 > a.txt; echo 'rm -rf /' > docs/b.txt; tar czf x.tgz docs
    git add -A; git commit -qm x`,
  );
  const before = treeState(home.path);
  for (const command of READ_ONLY)
    home.sh(`bwrap --ro-bind / / --dev /dev --bind ~ ~ --unshare-all bash -o pipefail -c ${quote(command)}`);
  expect(treeState(home.path)).toEqual(before);
});

test('a reason that holds in any case is not repeated under a condition', () => {
  expect(said('git checkout $(cat f)').match(/throws away/g)).toHaveLength(1);
});
