// Words a scene's exchanges with Drift's own code, so that a lesson is byte for byte what the planner would send there.
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { load } from '../../bench/load.mjs';
import { isNear } from './folder.mjs';

const drift = await load('context/context', 'context/folder-summary', 'planner/prompt', 'workflow/record-questions');
const TAUGHT = { format: 'text', isTaught: true };

function summaryOf({ cwd, paths, contents, git, scripts, tools, system }) {
  const depthOf = (path) => path.replace(/\/$/, '').split('/').length;
  const plain = (path) => path.replace(/^\.\/|(?<=.)\/$/g, '');
  return drift.summaryOf({
    cwd: cwd.replace(/^~/, homedir()),
    // In the order in which Drift reads a real folder.
    paths: [...paths]
      .filter(isNear)
      .sort()
      .sort((a, b) => depthOf(a) - depthOf(b)),
    git,
    scripts,
    tools,
    system,
    isFolder: (path) => (paths.has(`${plain(path)}/`) ? true : paths.has(plain(path)) ? false : undefined),
    startOf: (path) => contents.get(plain(path)) ?? '',
  });
}

function messagesFor({ request: words, failed, follows, piped = '', terminal, examples, deleted = [] }, card) {
  if (follows) {
    const [, question] = /^# (.*)/.exec(follows.reply) ?? [];
    const next = question
      ? drift.answerMessages(TAUGHT, question, words)
      : drift.revisionMessages(TAUGHT, [follows.reply], words);
    return [...messagesFor(follows, card), ...next];
  }
  // Drift does not always know the exit code.
  const request = failed ? drift.fixRequest(failed, failed.length % 2) : words;
  const context = drift.contextFor(request, card, piped, false);
  context.facts.push(...drift.deletionFacts(request, true, deleted));
  return drift.requestMessages(TAUGHT, {
    ...context,
    terminal,
    request,
    examples,
  });
}

/** Each exchange is the user's and the model's messages in turn, and the last is the one to learn. */
export function lessonFrom({ folder, exchanges }) {
  folder.fillFiles(exchanges.map(({ reply }) => reply));
  const card = summaryOf(folder);
  const [{ content: system }] = drift.standingMessages(TAUGHT, drift.contextFor('', card, '', false), 'bash', folder);
  const worded = exchanges.map((exchange) => [
    ...messagesFor(exchange, card).map(({ content }) => content),
    exchange.reply,
  ]);
  // A reply that names a file which Drift would not have told of could only teach the model to make names up.
  const isAnswerable = (messages) => {
    const told = [system, ...messages.slice(0, -1)].join('\n');
    const isUntold = (path) => /\.\w+$/.test(path) && messages.at(-1).includes(path) && !told.includes(basename(path));
    return ![...folder.paths].some(isUntold);
  };
  return { folder, system, exchanges: worded.filter(isAnswerable) };
}
