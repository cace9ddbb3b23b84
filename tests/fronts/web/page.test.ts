import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { Agent } from '../../support/agent.ts';
import { callInTurn } from '../../support/agent-models.ts';
import { BROWSER, inBrowser, openPage as open } from '../../support/browser.ts';
import { sh } from '../../support/chat.ts';
import { calling } from '../../support/fake-server.ts';
import { afterThisTest, gate, homeWithModel, needs, scratchHome } from '../../support/fixtures.ts';
import { sandboxFor, until } from '../../support/home.ts';
import { startWeb } from '../../support/web.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const LONG = 'a-rather-long-name-without-a-blank-'.repeat(4);
const configIn = (home) => JSON.parse(readFileSync(`${home.store}/config.json`, 'utf8'));

inBrowser('the timeline is searched, shows diffs side by side, and undoes and redoes, from the keyboard', async () => {
  const { home } = await homeWithModel('x');
  home.sh(`printf 'const port = 80;\\n// ${MARKUP}\\nlisten(port);\\n' > app.js; echo stale > old.log`);
  for (const command of ['ls nothing', "sed -i.bak 's/80/8080/' app.js && rm old.log", `touch '${MARKUP}'`])
    await home.run(command);
  const { page, sees, isSound } = await open(home);
  await sees('creates 1 file');
  await page.keyboard.press('j');
  await sees('const port = 8080;');
  expect(await page.locator('.diff tr').first().locator('td').allTextContents()).toEqual([
    '1',
    'const port = 80;',
    '1',
    'const port = 8080;',
  ]);
  await isSound('timeline');
  await page.keyboard.press('u');
  await sees('Undone.');
  expect(home.read('old.log')).toBe('stale\n');
  await page.getByRole('button', { name: 'Redo', exact: true }).click();
  await sees('Redone.');
  expect(home.list()).not.toContain('old.log');
  await page.keyboard.type('/nothing');
  await sees('Nothing was saved');
  expect(await page.locator('.run').count()).toBe(1);

  await page.keyboard.press('Escape');
  await page.keyboard.press('3');
  await page.getByRole('treeitem', { name: 'app.js', exact: true }).click();
  expect(await page.locator('.is-keyword').first().textContent()).toBe('const');
  await isSound('files');
});

inBrowser('the chat streams and asks, and the settings reach it and the config', async () => {
  const edit = ['edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' }];
  const answer = `**Done** ${MARKUP} ![x](http://127.0.0.1:1/x) [y](javascript:alert(1))`;
  const { home, server } = await homeWithModel(
    { ...calling(['shell', { command: 'ls' }], edit, ['shell', { command: 'touch b' }]), text: 'I will edit `a.txt`.' },
    answer,
  );
  home.sh('echo the old text > a.txt');
  const { page, sees, named, focused, isSound } = await open(home);
  server.models.push({ name: 'other', details: { parameter_size: '7B' } });
  await page.keyboard.press('4');
  await page.getByLabel('Model', { exact: true }).fill('other');
  await page.getByLabel('glob').selectOption('disabled');
  await page.getByRole('button', { name: 'Save' }).click();
  await sees('Saved to');
  expect(configIn(home)).toEqual({
    model: 'other',
    tools: { glob: 'disabled' },
  });
  await isSound('settings');

  await page.keyboard.press('2');
  await page.getByLabel('Message').fill('freshen the text');
  await page.keyboard.press('Enter');
  await page.getByRole('checkbox').first().check();
  await isSound('chat');
  await page.getByRole('button', { name: 'Approve the ticked' }).click();
  await sees(MARKUP);
  await isSound('answer');
  expect([home.read('a.txt'), home.list(), server.chats[0].model, server.chats[0].tools.length]).toEqual([
    'the new text\n',
    ['a.txt'],
    'other',
    10,
  ]);
  await page.reload();
  await named('Undo this turn').dblclick();
  await sees('Undone.');
  expect(await focused()).toBe('Redo this turn');
  await named('New conversation').click();
  await page.getByText('Undone.').waitFor({ state: 'detached' });
  expect(await focused()).toBe('Message');
  await page.getByRole('button', { name: 'freshen the text' }).click();
  for (const kept of ['I will edit', /^a.txt$/, 'own count', 'Redo this turn']) await sees(kept);
  expect([home.read('a.txt'), await page.locator('.log .fault').count()]).toEqual(['the old text\n', 0]);
});

inBrowser(
  'runs appear by themselves, a turn is one group, and an action meets only the runs that were shown',
  async () => {
    const { home } = await homeWithModel('x');
    await home.run('echo 1 > résumé');
    const { page, sees, named, isSound } = await open(home);
    await sees('creates 1 file');
    const claude = new Agent(home);
    for (const command of [`touch ${LONG}`, 'touch second']) await claude.run(command);
    await claude.endTurn();
    await home.run('touch last');
    await sees('touch last');
    expect(await page.locator('.run .title').allTextContents()).toEqual([
      'touch last',
      'A turn by Claude Code',
      'echo 1 > résumé',
    ]);

    // The chosen run is still the first one.
    await named('Undo').dblclick();
    await sees('Undone.');
    expect(home.list()).toEqual([LONG, 'last', 'second']);
    await home.drift(['redo', '--yes']);
    await page.getByText('Undone.').waitFor({ state: 'detached' });

    await page.keyboard.type('/touch LONG ');
    await page.keyboard.press('Enter');
    for (const key of ['ArrowRight', 'j']) {
      await until(() => page.locator('.run:focus').count());
      await page.keyboard.press(key);
    }
    await named('Undo the whole turn').click();
    await sees('Undoing these 2 runs');
    await isSound('turn');
    await named('Undo them').click();
    await sees('Undone.');
    expect(home.list()).toEqual(['last', 'résumé']);

    await page.getByLabel('Search').fill('resume');
    await page.getByLabel('Search').press('Enter');
    await page.locator('.detail').getByText('echo 1 > résumé').waitFor();
    await page.keyboard.press('b');
    await sees('Undoing these 2 runs');
    await home.run('touch newer');
    await named('Undo them').click();
    await sees('no longer those that were shown');
    await page.keyboard.press('b');
    await sees('Undoing these 3 runs');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await sees('Undone.');
    expect(home.list()).toEqual([]);
    await page.reload();
    await named('Redo all 3 runs').click();
    await sees('Redone.');
    expect(home.list()).toEqual(['last', 'newer', 'résumé']);
  },
);

inBrowser('a reload and a second tab rejoin the running turn, and the page tells when the server is gone', async () => {
  const [pause, childPause] = [gate(), gate()];
  const command = `echo early; touch ${LONG}{1,2,3}; until [ -e ../go ]; do sleep 0.1; done; echo late`;
  const plan = ['update_board', { add: ['Make the files', LONG], start: [1] }];
  const { home, server } = await homeWithModel(
    { ...calling(plan, sh(command)), pause },
    calling(['delegate', { task: 'Survey' }]),
    'Finished.',
  );
  server.tasks = { Survey: [calling(['list', {}], sh('touch x')), { text: 'Seen.', pause: childPause }] };
  const { web, page, sees, inSight, named, isSound } = await open(home);
  await page.keyboard.press('2');
  await page.getByLabel('Message').fill('go');
  await page.keyboard.press('Enter');
  await sees('The model is working');
  pause.open();
  await sees('waits for your answer');
  await page.reload();
  const tab = await page.context().newPage();
  await tab.setViewportSize({ width: 360, height: 480 });
  await tab.goto(web.origin);
  await sees('waits for your answer', tab);
  await tab.getByRole('link', { name: 'Chat' }).click();
  await inSight(/^Approve$/, tab);
  await tab.getByRole('button', { name: 'Approve' }).click();
  await named('Approve').waitFor({ state: 'detached' });
  await until(() => existsSync(`${home.work}/${LONG}1`));
  await tab.close();
  await page.reload();
  await sees(/^early/);
  home.sh('touch ../go');
  await sees('The sub-agent general asks');
  await page.getByLabel('Always allow "touch"').check();
  await isSound('sub-agent');
  await named('Approve').click();
  childPause.open();
  await sees('Finished.');
  expect([await page.locator('.output').nth(1).textContent(), await page.locator('.user').count()]).toEqual([
    'early\nlate\n',
    1,
  ]);
  await page.getByLabel('Message').fill('/allowed');
  await page.keyboard.press('Enter');
  await sees('These run without asking');
  web.child.kill();
  await sees('Drift has stopped');
  await isSound('stopped');
  await inSight('These run without asking');
});

inBrowser('saving settings keeps what a terminal has set, checks the model, and names what overrules it', async () => {
  const { home } = await homeWithModel('x');
  const { page, sees, inSight, named, resize, isSound } = await open(home, { DRIFT_MODEL: 'fake:7b' });
  await page.keyboard.press('4');
  await sees('DRIFT_MODEL is set');
  await page.getByLabel('grep').selectOption('ask');
  await home.drift(['config', 'set', 'tools', '{"shell": "disabled"}']);
  await until(async () => (await page.getByLabel('shell').inputValue()) === 'disabled');
  await page.getByLabel('Model', { exact: true }).fill('nonsense');
  await resize(360);
  await page.keyboard.press('Enter');
  await inSight('nonsense is not on this machine');
  await isSound('overruled');
  expect(configIn(home)).toEqual({ tools: { shell: 'disabled' } });
  await page.getByLabel('Model', { exact: true }).fill('');
  await named('Save').click();
  await sees('no effect while DRIFT_MODEL');
  expect(configIn(home)).toEqual({ tools: { shell: 'disabled', grep: 'ask' } });
});

inBrowser('a file follows the disk, typed text is never lost, and a save never overwrites a newer file', async () => {
  const { home } = await homeWithModel('x');
  home.sh(`mkdir docs; echo first > docs/${LONG}`);
  const write = (text) => home.sh(`printf '\\xef\\xbb\\xbf${text}\\r\\n' > docs/${LONG}`);
  const { page, sees, inSight, named, focused, resize, isSound } = await open(home);
  const editor = page.getByLabel('The text of');
  await page.keyboard.press('3');
  for (const name of ['docs', LONG]) await page.getByRole('treeitem', { name }).press('Enter');
  await sees('first');
  write('second');
  await sees('second');
  await named('Edit').press('Enter');
  const mine = 'mine\n'.repeat(200);
  await editor.fill(mine);
  await named('Close').press('Enter');
  await sees('Your unsaved text is kept');
  expect(await focused()).toBe('Edit');
  await page.reload();
  await named('Edit').click();
  write('newer');
  await sees('has changed on disk');
  await resize(360);
  await editor.press('Control+End');
  await page.keyboard.press('Control+s');
  await inSight('nothing was saved');
  await isSound('editor');
  expect([home.read(`docs/${LONG}`), await editor.inputValue()]).toEqual(['\ufeffnewer\r\n', mine]);

  await named('Discard my text').click();
  await editor.fill('newer\nmine\n');
  await editor.evaluate((node) => {
    for (const _ of [1, 2])
      node.dispatchEvent(new KeyboardEvent('keydown', { key: 's', ctrlKey: true, bubbles: true }));
  });
  await sees('Saved.');
  await page.keyboard.press('Control+s');
  expect([home.read(`docs/${LONG}`), (await home.history()).length]).toEqual(['\ufeffnewer\r\nmine\r\n', 1]);
  await named('Undo this save').click();
  await sees('Undone.');
  await until(async () => (await editor.inputValue()) === 'newer\n');
  expect(home.read(`docs/${LONG}`)).toBe('\ufeffnewer\r\n');
  await editor.press('x');
  expect(await page.getByText('Undone.').count()).toBe(0);
  home.sh('rm -r docs');
  await sees('There is no file');
  expect(await editor.inputValue()).toMatch(/x/);
});

inBrowser('the tree is one stop for Tab with the usual keys, and says what it leaves out', async () => {
  const home = scratchHome(
    'mkdir -p big shut src/deep; touch src/a src/deep/b zebra big/{0001..1002}',
  ).asOrdinaryUser();
  home.sh('echo x | tee hidden > fixed; chmod 0 shut hidden; chmod 444 fixed');
  const { page, sees, named, focused } = await open(home);
  await page.keyboard.press('3');
  await page.getByRole('treeitem', { name: 'big' }).focus();
  const walk = [
    ...[
      ['End', 'zebra'],
      ['Home', 'big'],
      ['ArrowDown', 'shut'],
      ['s', 'src'],
      ['ArrowRight', 'src', 'deep'],
    ],
    ...[
      ['ArrowRight', 'deep'],
      ['ArrowDown', 'a'],
      ['ArrowLeft', 'src'],
      ['ArrowLeft', 'src'],
      ['ArrowUp', 'shut'],
    ],
    ...[
      ['Enter', 'shut', 'no permission'],
      ['Home', 'big'],
      [' ', 'big', 'the first 1,000 entries'],
    ],
  ];
  for (const [key, at, shown] of walk) {
    await page.keyboard.press(key);
    if (shown) await sees(shown);
    expect([key, await focused()]).toEqual([key, at]);
  }
  expect(await page.locator('.tree [tabindex="0"]').count()).toBe(1);
  await page.getByText('Show more').press('Enter');
  await sees('1002');
  expect(await focused()).toBe('1000');
  await page.keyboard.press('Tab');
  expect(await focused()).toBe('File');
  await page.locator('#file-hidden').click();
  await sees(/no permission to open .*hidden/);
  await page.locator('#file-fixed').click();
  await named('Edit').click();
  await page.keyboard.type('y');
  await named('Save').click();
  await sees(/no permission to open .*fixed/);
  expect(await home.history()).toEqual([]);
});

inBrowser(
  'a turn is one row with its net change, and is undone, merged and redone as one, with no later run',
  async () => {
    const calls = [
      'seq 900 | sed s/^3$/three/ > a.new',
      'mv a.new a.txt',
      'mv dir moved',
      'mv b c',
      'mv c b',
      'seq 400 > long',
    ];
    const { home } = await homeWithModel(calling(...calls.map((command) => sh(command))), 'Finished.');
    home.sh('seq 900 > a.txt; mkdir dir; touch dir/x b; echo old > long');
    const { web, page, sees, inSight, named, focused, say, isSound } = await open(home);
    await page.keyboard.press('2');
    await say('tidy up');
    await named('Approve all').click();
    await until(async () => {
      // In one step, because a question that was just answered may leave between a look and a click.
      await page.locator('.question .primary').evaluateAll(([button]) => button?.click());
      return page.locator('.tally').count();
    });
    await sees('this turn changed 2 files (a.txt and long) and moved 1 folder (dir).');
    await home.run('touch later');
    await page.getByRole('link', { name: 'Timeline' }).click();
    const turn = page.getByRole('button', { name: /^tidy up.*6 calls in the chat/ });
    await turn.focus();
    await sees('changes 2 files, moves 1 folder');
    await named('Undo').press('Enter');
    await sees('The undo reverts 2 files, moves back 1 folder.');
    expect(await focused()).toBe('Redo');

    // The last call cannot be redone before the others, also after a reload.
    await page.reload();
    await turn.click();
    await page.getByRole('button', { name: /^mv a.new/ }).click();
    await sees('Redo all 6 runs');
    expect(await named('Redo only this').count()).toBe(0);
    await page.keyboard.press('r');
    await sees('Redone.');

    home.sh('echo mine > long');
    await turn.focus();
    await named('Go back to before this').click();
    await sees('all together or not at all');
    expect(await named('Undo them').count()).toBe(0);
    await page
      .locator('.detail')
      .first()
      .evaluate((pane) => pane.scrollTo(0, 1e6));
    await page.keyboard.press('u');
    await inSight('The undo is not complete');
    await sees('long: ');
    expect(await page.locator('.changes .heading', { hasText: 'not undone' }).allTextContents()).toEqual([
      expect.stringContaining('long'),
    ]);
    await isSound('conflict');
    const [, advice] = /`drift (.*)` overrules/.exec(await page.locator('.note.fault').textContent());
    await home.drift([...advice.split(' '), '--yes']);
    expect([home.list(), home.read('long')]).toEqual([['a.txt', 'b', 'dir', 'later', 'long'], 'old\n']);

    await home.run('sed -i.b s/^3$/three/ a.txt; rm a.txt.b; seq 300 > new');
    home.sh('echo mine >> a.txt');
    await page
      .locator('.detail')
      .first()
      .evaluate((pane) => pane.scrollTo(0, 1e6));
    await page.getByRole('button', { name: /^sed -i/ }).click();
    await inSight(/^Undo$/);
    await named('Undo').click();
    await sees('with the later changes to a.txt kept');
    expect(await page.locator('.status .diff :is(.removed, .added):not(.number)').allTextContents()).toEqual([
      'three',
      '3',
    ]);
    await isSound('merge');

    // The pane follows the list while the server is away, and its button acts on the run that is shown.
    web.child.kill();
    await sees('Drift has stopped');
    await page.getByRole('button', { name: /^touch later/ }).click();
    expect(await page.locator('.detail .command').first().textContent()).toBe('touch later');
    const again = await startWeb(home, ['--port', new URL(web.origin).port]);
    await (await page.context().newPage()).goto(again.address);
    await page.bringToFront();
    await named('Undo').click();
    await sees('Undone.');
    expect(home.list()).not.toContain('later');
  },
);

inBrowser('what was deleted is listed, and a version is restored by its name beside its diff', async () => {
  const home = scratchHome('mkdir -p old/inner; echo kept > old/inner/note; echo one > a; echo KEY=hunter22 > .env');
  for (const command of ['echo two > a', 'echo three > a', 'rm -r old .env']) await home.run(command);
  const { page, sees, named, isSound } = await open(home);
  await page.keyboard.press('5');
  await page.getByRole('button', { name: /^\.env/ }).click();
  await sees('it may hold secrets');
  expect(await page.content()).not.toContain('hunter22');
  await named('Restore this version').click();
  await sees('Restored:');
  await page.getByLabel('Path').fill('old/inner/note');
  await page.keyboard.press('Enter');
  await sees('kept');
  await named('Restore this version').click();
  await named('Undo this restore').waitFor();
  expect([home.read('.env'), home.read('old/inner/note')]).toEqual(['KEY=hunter22\n', 'kept\n']);
  await page.getByLabel('Path').fill('never');
  await page.keyboard.press('Enter');
  await sees('Drift holds no earlier version of never');

  await page.getByRole('link', { name: 'Files' }).click();
  await page.locator('#file-a').click();
  await named('Versions').click();
  await page
    .locator('.versions')
    .getByRole('button', { name: /^echo two/ })
    .click();
  await sees(/^one$/);
  expect(await page.locator('.diff:visible td').allTextContents()).toEqual(['1', 'three', '1', 'one']);
  await isSound('restore');
  await named('Restore this version').click();
  await sees('It is now as it was then');
  expect(home.read('a')).toBe('one\n');
  await named('Undo this restore').click();
  await sees('Undone.');
  expect(home.read('a')).toBe('three\n');
});

inBrowser(
  'a small model offers a stronger one, no message is lost, and commands work with the server down',
  async () => {
    const { home, server } = await homeWithModel(calling(['delegate', { task: 'Survey' }], sh('touch a')), 'Made.');
    server.tasks = { Survey: [calling(sh('ls nothing'), ['list', {}]), 'All is well.'] };
    server.models.push({ name: 'tiny:1b', details: { parameter_size: '1B' } });
    home.configure({ model: 'tiny:1b' });
    const { page, sees, named, say, isSound } = await open(home, { PATH: '/usr/bin:/bin' });
    const box = page.getByLabel('Message');
    await page.keyboard.press('2');
    await sees(/tiny:1b is too small for most changes to code.*\/stronger.*fake:7b/);
    await say('/stronger');
    await page.getByLabel('fake:7b').check();
    await page.reload();
    await isSound('stronger');
    await named('Answer').click();
    await sees('now uses fake:7b');
    await say('/auto');
    await sees('Auto mode is on');
    await box.fill('make it');
    await page.reload();
    await named('Send').click();
    await sees('Made.');
    expect([server.chats.at(-1).model, configIn(home)]).toEqual(['fake:7b', { model: 'tiny:1b' }]);
    expect(await page.locator('.step').first().locator('.badge').allTextContents()).toEqual([
      'failed',
      'failed',
      'done',
    ]);
    await sees('ls nothing');
    await isSound('failed-step');

    await page.getByRole('link', { name: 'Settings' }).click();
    await sees('/auto has turned it on');
    await page.getByLabel('Auto mode').selectOption('false');
    await named('Save').click();
    await page.getByText('/auto has turned it').waitFor({ state: 'detached' });
    await page.getByRole('link', { name: 'Chat' }).click();
    await server.close();
    await say('a long thought');
    await sees('Cannot reach');
    await until(async () => (await box.inputValue()) === 'a long thought');
    await say('/undo');
    await sees('Undone.');
    await say('/help');
    await sees('/redo');
    expect([home.list(), await box.inputValue()]).toEqual([[], '']);
  },
);

needs(
  BROWSER,
  'bwrap',
  'claude',
)("a real agent's turn appears under its prompt, and is undone from the page", async () => {
  const { home, server } = await homeWithModel();
  home.sh('git init -q; echo draft > notes; mkdir ~/tmp');
  callInTurn(server, [
    ['Bash', { command: 'mv notes old' }],
    ['Write', { file_path: `${home.work}/new`, content: 'fresh' }],
  ]);
  await home.drift(['guard', 'on', 'claude'], { env: { PATH: '/usr/bin:/bin' } });
  const { page, sees, named, isSound } = await open(home);
  // Whatever else the client would fetch goes to the fake too, as its proxy.
  const env = {
    ...{
      ...home.env,
      TMPDIR: `${home.path}/tmp`,
      HTTPS_PROXY: server.url,
      HTTP_PROXY: server.url,
      NO_PROXY: '127.0.0.1',
    },
    ...{ ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: 'fake', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  };
  const [sandbox, ...words] = [
    ...sandboxFor(home),
    'claude',
    '-p',
    'Start the notes anew',
    '--allowedTools',
    'Bash,Write',
  ];
  const child = spawn(sandbox, words, { cwd: home.work, env, stdio: 'ignore' });
  afterThisTest(() => child.kill('SIGKILL'));
  await once(child, 'close');
  await sees('2 calls by Claude Code');
  await sees('moves 1 file, creates 1');
  expect(await page.locator('.run').allTextContents()).toEqual([
    expect.stringMatching(/^Start the notes anew.*2 calls by Claude Code/),
  ]);
  await isSound('agent');
  await named('Undo').click();
  await sees('Undone.');
  expect(home.list()).toEqual(['.git', 'notes']);
});
