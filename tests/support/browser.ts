// The page in a real browser: Chromium, or with DRIFT_TEST_FIREFOX set, the Firefox at that path.
import { type Browser, chromium, firefox } from 'playwright-core';
import { findProgram } from '../../src/runner/probe.ts';
import { afterThisTest, needs } from './fixtures.ts';
import { until, WAIT_MS } from './home.ts';
import { startWeb } from './web.ts';

const FIREFOX = process.env.DRIFT_TEST_FIREFOX;
export const BROWSER = FIREFOX ?? 'chromium';
export const inBrowser = needs(BROWSER);

/** One for all the tests of a file. */
let browser: Browser | undefined;
afterAll(() => browser?.close());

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

/** Whether a person could see its start without scrolling. */
function isInSight(node) {
  const { left, top, width } = node.getClientRects()[0];
  return node.contains(document.elementFromPoint(left + Math.min(width / 2, 20), top + 6));
}

/** With DRIFT_SCREENSHOTS set to a folder, `isSound` saves each view there, wide and narrow, light and dark. */
export async function openPage(home, env = {}) {
  const web = await startWeb(home, [], env);
  browser ??= await (FIREFOX
    ? firefox.launch({ channel: 'moz-firefox', executablePath: FIREFOX })
    : chromium.launch({ executablePath: findProgram('chromium') }));
  const context = await browser.newContext({ viewport: { width: 1280, height: 760 } });
  afterThisTest(() => context.close());
  context.setDefaultTimeout(WAIT_MS);
  const page = await context.newPage();
  const troubles = [];
  page.on('dialog', (dialog) => dialog.accept());
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on(
    'request',
    (request) =>
      /^data:/.test(request.url()) || request.url().includes(new URL(web.origin).host) || troubles.push(request.url()),
  );
  page.on('console', (message) => /Security Policy|Trusted/.test(message.text()) && troubles.push(message.text()));
  await page.goto(web.address);
  const shown = (text, tab = page) => tab.getByText(text).filter({ visible: true }).first();
  const resize = (width) => page.setViewportSize({ width, height: 760 });
  return {
    web,
    page,
    resize,
    sees: (text, tab = page) => shown(text, tab).waitFor(),
    inSight: (text, tab = page) => until(() => shown(text, tab).evaluate(isInSight), `${text} is in sight`),
    named: (name) => page.getByRole('button', { name, exact: true }),
    focused: () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent),
    async say(text) {
      await page.getByLabel('Message').fill(text);
      await page.getByRole('button', { name: 'Send' }).click();
    },
    async isSound(name) {
      for (const width of [360, 1280]) {
        await resize(width);
        const found = [troubles, await page.locator('img, main a').count(), await page.evaluate(`(${misfits})()`)];
        expect(found).toEqual([[], 0, []]);
        for (const colorScheme of process.env.DRIFT_SCREENSHOTS ? ['light', 'dark'] : []) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: `${process.env.DRIFT_SCREENSHOTS}/${name}-${width}-${colorScheme}.png` });
        }
      }
    },
  };
}
