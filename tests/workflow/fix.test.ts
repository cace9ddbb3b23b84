import { fixByRule } from '../../src/workflow/fix/rules.ts';
import { plan } from '../support/fake-server.ts';
import { homeWithModel, needs, scratchHome, WORLD } from '../support/fixtures.ts';

const TREE = "mkdir -p src/lib; touch src/lib/util.js 'my notes.txt'; echo 'echo hi' > go.sh";

for (const [failed, output, fixed, check = test] of [
  ['gti status', '', 'git status', needs('git')],
  ['ls | grpe x', '', 'ls | grep x'],
  ['cd..', '', 'cd ..'],
  ['git comit -m x', '', 'git commit -m x', needs('git')],
  ['ls --recursiv', '', 'ls --recursive', needs('/usr/share/man/man1/ls.1.gz')],
  ['cat scr/lib/utl.js', '', 'cat src/lib/util.js'],
  ['cat my notes.txt', '', "cat 'my notes.txt'"],
  ['./go.sh', 'bash: ./go.sh: Permission denied', 'chmod +x ./go.sh && ./go.sh'],
  ['touch /opt/x', "touch: cannot touch '/opt/x': Permission denied", 'sudo touch /opt/x'],
  ['mkdir x/y/z', 'mkdir: das Verzeichnis kann nicht angelegt werden', 'mkdir -p x/y/z'],
  ['cp src copy', '', 'cp -r src copy'],
  [
    'cp go.sh /srv/x && rm -r src',
    "cp: cannot create regular file '/srv/x': Permission denied",
    'sudo cp go.sh /srv/x && rm -r src',
  ],
  ['env tool biuld', 'error: no such command: `biuld`\n\n\tDid you mean `build`?', 'env tool build'],
] as const) {
  check(`\`${failed}\` is mended without a model`, async () => {
    expect(await scratchHome(TREE).drift(['fix', '--print', '--', failed], { input: output })).toMatchObject({
      code: 0,
      stdout: `${fixed}\n`,
    });
  });
}

test('only the word that failed is changed, and what an error message suggests stays text', () => {
  const home = scratchHome(`${TREE}; touch ./-notes.md`);
  const world = { ...WORLD, cwd: home.work, home: home.path, env: process.env };
  const hint = (branch) => `fatal: no upstream branch.\n\n    git push --set-upstream origin ${branch}\n`;
  for (const [command, output, fixed] of [
    ['grep sl go.sh | sl', '', 'grep sl go.sh | ls'],
    ['echo comit; git comit -m comit', '', 'echo comit; git commit -m comit'],
    ['grep og.sh og.sh && wc og.sh', '', 'grep og.sh go.sh && wc go.sh'],
    ['echo cp; cp go.sh x; cp src copy', '', 'echo cp; cp go.sh x; cp -r src copy'],
    ['echo biuld | env tool biuld', 'no `biuld`. Did you mean `build`?', 'echo biuld | env tool build'],
    ["env tool --nmae='a; b'", 'unknown --nmae. Did you mean --name?', "env tool --name='a; b'"],
    ['cat notes.md', '', 'cat ./-notes.md'],
    ['git push', hint('feat(api)/x'), "git push --set-upstream origin 'feat(api)/x'"],
    ['git push', hint('v1>a'), "git push --set-upstream origin 'v1>a'"],
    ['git push', hint('+main'), 'git push --set-upstream origin refs/heads/+main'],
  ])
    expect(fixByRule({ command, output }, world)?.command).toBe(fixed);
});

test("otherwise the model gets Drift's last failed run, which is not run again", async () => {
  const { home, server } = await homeWithModel(plan('pwd'));
  expect((await home.drift(['fix'])).stderr).toContain('no failed command');
  await home.run('echo x >> log; exit 9');
  expect((await home.drift(['fix', '--print'], { input: 'it broke' })).stdout).toBe('pwd\n');
  expect(server.prompt).toMatch(/it broke.*exit code 9.*echo x >> log/s);
  expect(home.read('log')).toBe('x\n');
});

test('a refusal is told from the files themselves, and one from another machine gets no sudo', async () => {
  const { home } = await homeWithModel(plan('true'));
  const fixed = async (command, input) =>
    (await home.drift(['fix', '--print', '--', command], { input })).stdout.trim();
  home.asOrdinaryUser();
  expect(await fixed('ls; echo a > /etc/new.conf', 'Keine Berechtigung')).toBe(
    "ls; sudo sh -c 'echo a > /etc/new.conf'",
  );
  for (const command of ['ssh host ls /root', 'aws s3 ls', 'mysql -e "show tables"'])
    expect(await fixed(command, 'Permission denied')).not.toContain('sudo');
});
