import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { homeWithModel } from './fixtures.ts';
import { agentIn } from './web.ts';

export const sh = (command, more = {}) => ['shell', { command, ...more }];
export const ofType = (events, type) => events.filter((event) => event.type === type);
export const texts = (events, type) => ofType(events, type).map(({ text }) => text);
export const asked = (events) =>
  ofType(events, 'approve').map(({ requests }) => requests.map(({ step }) => step.subject));
export const results = (server) =>
  server.chats.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? [content] : []));
export const toolNames = ({ tools = [] }) => tools.map((tool) => tool.function.name);

/** Paths count from the working folder, so `../` is the home folder. */
export function furnish(home, files) {
  for (const [name, content] of Object.entries<string>(files)) {
    mkdirSync(dirname(resolve(home.work, name)), { recursive: true });
    writeFileSync(resolve(home.work, name), content);
  }
}

export async function start(setup, replies, config = undefined, env = (_server) => ({})) {
  const { home, server } = await homeWithModel(...replies, 'Done.');
  if (typeof setup === 'string') home.sh(setup);
  else furnish(home, setup);
  if (config) home.configure(config);
  return { home, server, agent: await agentIn(home, env(server)) };
}

export const referenceServer = (name, ...args) => ({
  command: process.execPath,
  args: [resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});
