import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { findProgram } from '../../../src/runner/probe.ts';
import { calling } from '../../support/fake-server.ts';
import { afterThisTest, homeWithModel, needs } from '../../support/fixtures.ts';
import { startWeb } from '../../support/web.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

/** With DRIFT_SCREENSHOTS set to a folder, each view is saved there, light and dark. */
async function open(home) {
  const web = await startWeb(home);
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  afterThisTest(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('request', (request) => request.url().startsWith(web.origin) || troubles.push(request.url()));
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && troubles.push(message.text()));
  await page.goto(web.address);
  const sees = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const isSound = async (name) => {
    expect([troubles, await page.locator('img, main a').count()]).toEqual([[], 0]);
    for (const colorScheme of process.env.DRIFT_SCREENSHOTS ? ['light', 'dark'] : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${process.env.DRIFT_SCREENSHOTS}/${name}-${colorScheme}.png` });
    }
  };
  return { page, sees, isSound };
}

needs('chromium')(
  'the timeline is searched, shows diffs side by side, and undoes and redoes, from the keyboard',
  async () => {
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
  },
);

needs('chromium')('the chat streams and asks, and the settings reach it and the config', async () => {
  const edit = ['edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' }];
  const answer = `**Done** ${MARKUP} ![x](http://127.0.0.1:1/x) [y](javascript:alert(1))`;
  const { home, server } = await homeWithModel(
    { ...calling(['shell', { command: 'ls' }], edit, ['shell', { command: 'touch b' }]), text: 'I will edit `a.txt`.' },
    answer,
  );
  home.sh('echo the old text > a.txt');
  const { page, sees, isSound } = await open(home);
  await page.keyboard.press('4');
  await page.getByLabel('Model', { exact: true }).fill('other');
  await page.getByLabel('glob').selectOption('disabled');
  await page.getByRole('button', { name: 'Save' }).click();
  await sees('Saved to');
  expect(JSON.parse(readFileSync(`${home.store}/config.json`, 'utf8'))).toEqual({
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
    7,
  ]);
  await page.reload();
  await page.getByRole('button', { name: 'freshen the text' }).click();
  await sees('I will edit');
});
