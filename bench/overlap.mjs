// Counts the tasks that resemble a training example. It prints no task, so that held-out ones stay unread.
// Usage: node tuning/expand.mjs | node bench/overlap.mjs TASKS.jsonl...
import { readFileSync } from 'node:fs';

const ALIKE = 0.7;

const rowsOf = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const wordsOf = (text) => new Set(text.toLowerCase().match(/\p{L}+/gu));
const unquoted = (command) => command.replace(/['"]/g, '');

function likeness(one, other) {
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared / (one.size + other.size - shared);
}

const exchanges = rowsOf(0).flatMap((lesson) => lesson.exchanges);
const requests = exchanges.map(([asked]) => wordsOf(asked.split('"""\n').at(-1).split('\n', 1)[0]));
const commands = new Set(exchanges.map((exchange) => unquoted(exchange.at(-1))));

for (const file of process.argv.slice(2)) {
  const tasks = rowsOf(file);
  const worded = tasks.filter(({ query }) => requests.some((words) => likeness(wordsOf(query), words) >= ALIKE));
  const answered = tasks.filter(({ gold }) => commands.has(unquoted(gold)));
  console.log(
    `${file}: of ${tasks.length} tasks, ${worded.length} share ${100 * ALIKE}% of their words with a training request, and ${answered.length} have a training command as their answer.`,
  );
}
