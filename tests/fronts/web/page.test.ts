import { existsSync, readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { findProgram } from '../../../src/runner/probe.ts';
import { Agent } from '../../support/agent.ts';
import { sh } from '../../support/chat.ts';
import { calling } from '../../support/fake-server.ts';
import { afterThisTest, gate, homeWithModel, needs } from '../../support/fixtures.ts';
import { until, WAIT_MS } from '../../support/home.ts';
import { startWeb } from '../../support/web.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const LONG = 'a-rather-long-name-without-a-blank-'.repeat(4);
const inBrowser = needs('chromium');
const configIn = (home) => JSON.parse(readFileSync(`${home.store}/config.json`, 'utf8'));

/** What reaches past the window's edge, or has been squeezed to a few letters a line. */
function misfits() {
  const isSqueezed = (node, { width, height }) =>
    node.children.length < 2 && node.textContent.length > 12 && width < 70 && height > 60;
  return [...document.querySelectorAll('body *')]
    .filter((node) => node.checkVisibility())
    .filter(
      (node) => node.getBoundingClientRect().right > innerWidth + 1 || isSqueezed(node, node.getBoundingClientRect()),
    )
    .map((node) => node.outerHTML.slice(0, 100));
}

/** With DRIFT_SCREENSHOTS set to a folder, each view is saved there, wide and narrow, light and dark. */
async function open(home, env = {}) {
  const web = await startWeb(home, [], env);
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  afterThisTest(() => browser.close());
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 760 } })).newPage();
  page.context().setDefaultTimeout(WAIT_MS);
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('request', (request) => request.url().startsWith(web.origin) || troubles.push(request.url()));
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && troubles.push(message.text()));
  await page.goto(web.address);
  const sees = (text, tab = page) => tab.getByText(text).filter({ visible: true }).first().waitFor();
  const named = (name) => page.getByRole('button', { name, exact: true });
  const isSound = async (name) => {
    for (const width of [360, 1280]) {
      await page.setViewportSize({ width, height: 760 });
      expect([troubles, await page.locator('img, main a').count(), await page.evaluate(`(${misfits})()`)]).toEqual([
        [],
        0,
        [],
      ]);
      for (const colorScheme of process.env.DRIFT_SCREENSHOTS ? ['light', 'dark'] : []) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: `${process.env.DRIFT_SCREENSHOTS}/${name}-${width}-${colorScheme}.png` });
      }
    }
  };
  return { web, page, sees, named, isSound };
}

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
  await sees('Undone:');
  expect(home.read('old.log')).toBe('stale\n');
  await page.getByRole('button', { name: 'Redo', exact: true }).click();
  await sees('Redone:');
  expect(home.list()).not.toContain('old.log');
  await page.keyboard.type('/nothing');
  await sees('Nothing was saved');
  expect(await page.locator('.run').count()).toBe(1);

  await page.keyboard.press('Escape');
  await page.keyboard.press('3');
  await page.getByRole('button', { name: 'app.js', exact: true }).click();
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
  const { page, sees, isSound } = await open(home);
  server.models.push({ name: 'other', details: { parameter_size: '7B' } });
  await page.keyboard.press('4');
  await page.getByLabel('Model', { exact: true }).fill('other');
  await page.getByLabel('glob').selectOption('disabled');
  await page.getByRole('button', { name: 'Save' }).click();
  await sees('Saved to');
  expect(configIn(home)).toEqual({
    provider: 'ollama',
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
  await page.getByRole('button', { name: 'Undo this turn' }).dblclick();
  await sees('Undone.');
  await page.getByRole('button', { name: 'New conversation' }).click();
  await page.getByText('Undone.').waitFor({ state: 'detached' });
  await page.getByRole('button', { name: 'freshen the text' }).click();
  for (const kept of ['I will edit', /^a.txt$/, 'own count', 'Undone.']) await sees(kept);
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
    expect(await page.getByRole('group', { name: 'One turn by Claude Code' }).locator('.run').count()).toBe(2);

    // The chosen run is still the first one.
    await named('Undo').dblclick();
    await sees('Undone:');
    expect(home.list()).toEqual([LONG, 'last', 'second']);
    await home.drift(['redo', '--yes']);
    await page.getByText('Undone:').waitFor({ state: 'detached' });

    await page.keyboard.type('/touch LONG ');
    await page.keyboard.press('Enter');
    await named('Undo the whole turn').click();
    await sees('Undoing these 2 runs');
    await isSound('turn');
    await named('Undo them').click();
    await sees('Undone:');
    expect(home.list()).toEqual(['last', 'résumé']);

    await page.getByLabel('Search').fill('resume');
    await page.getByLabel('Search').press('Enter');
    await sees(/^creates 1 file/);
    await page.keyboard.press('b');
    await sees('Undoing these 2 runs');
    await home.run('touch newer');
    await named('Undo them').click();
    await sees('no longer those that were shown');
    await page.keyboard.press('b');
    await sees('Undoing these 3 runs');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await sees('Undone:');
    expect(home.list()).toEqual([]);
    await named('Redo them all').click();
    await sees('Redone:');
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
  const { web, page, sees, named, isSound } = await open(home);
  await page.keyboard.press('2');
  await page.getByLabel('Message').fill('go');
  await page.keyboard.press('Enter');
  await sees('The model is working');
  pause.open();
  await sees('waits for your answer');
  await page.reload();
  const tab = await page.context().newPage();
  await tab.goto(`${web.origin}/#chat`);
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
});

inBrowser('saving settings keeps what a terminal has set, checks the model, and names what overrules it', async () => {
  const { home } = await homeWithModel('x');
  const { page, sees, named, isSound } = await open(home, { DRIFT_MODEL: 'fake:7b' });
  await page.keyboard.press('4');
  await sees('DRIFT_MODEL is set');
  await page.getByLabel('grep').selectOption('ask');
  await home.drift(['config', 'set', 'tools', '{"shell": "disabled"}']);
  await until(async () => (await page.getByLabel('shell').inputValue()) === 'disabled');
  await page.getByLabel('Model', { exact: true }).fill('nonsense');
  await named('Save').click();
  await sees('nonsense is not on this machine');
  await isSound('overruled');
  expect(configIn(home)).toEqual({ tools: { shell: 'disabled' } });
  await page.getByLabel('Model', { exact: true }).fill('');
  await named('Save').click();
  await sees('no effect while DRIFT_MODEL');
  expect(configIn(home)).toEqual({ tools: { shell: 'disabled', grep: 'ask' } });
});

inBrowser('a file follows the disk, and a save can be undone and never overwrites a newer file', async () => {
  const { home } = await homeWithModel('x');
  home.sh(`mkdir docs; echo first > docs/${LONG}`);
  const write = (text) => home.sh(`printf '\\xef\\xbb\\xbf${text}\\r\\n' > docs/${LONG}`);
  const { page, sees, named, isSound } = await open(home);
  await page.keyboard.press('3');
  await named('docs').press('Enter');
  await named(LONG).press('Enter');
  await sees('first');
  write('second');
  await sees('second');
  await named('Edit').press('Enter');
  await page.getByLabel('The text of').fill('mine\n');
  write('newer');
  await sees('has changed on disk');
  await page.keyboard.press('Control+s');
  await sees('nothing was saved');
  await isSound('editor');
  expect([home.read(`docs/${LONG}`), await page.getByLabel('The text of').inputValue()]).toEqual([
    '\ufeffnewer\r\n',
    'mine\n',
  ]);
  await named('Close').click();
  await named('Edit').click();
  await page.getByLabel('The text of').fill('newer\nmine\n');
  await named('Save').click();
  await sees('Saved.');
  expect(home.read(`docs/${LONG}`)).toBe('\ufeffnewer\r\nmine\r\n');
  await named('Undo this save').click();
  await sees('The save is undone');
  await until(async () => (await page.getByLabel('The text of').inputValue()) === 'newer\n');
  expect(home.read(`docs/${LONG}`)).toBe('\ufeffnewer\r\n');
});
