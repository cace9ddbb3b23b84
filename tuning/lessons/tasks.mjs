// Reads tasks, and puts them into made-up folders, so that the model learns to find names on a card.
import { Folder, pathsIn } from './folder.mjs';
import { blocksIn, exampleFrom, folderFrom } from './scenes.mjs';
import { poolsFor, Values, withoutDefinitions } from './slots.mjs';

const [TASKS_IN_A_FOLDER, TASKS_UNDER_A_CARD] = [12, 7];
/** How often the folder has a file that only shares a word with the request. */
const MISLEADING = 0.12;
/** Each line of a made-up file comes this often, with other values. */
const LINES_OF_A_KIND = 4;

/** One task for each wording. Those that stand under a card have its lines in `card`. */
export function tasksIn(text) {
  const pools = poolsFor(text);
  return blocksIn(withoutDefinitions(text)).flatMap((block) => {
    const [head, ...commands] = block.split(/^\$ /m);
    const card = head.startsWith('@ ') ? head.split('\n').filter((line) => /^[^#]/.test(line)) : undefined;
    return commands.flatMap((lines) => {
      const [command, ...wordings] = lines.split('\n').filter((line, index) => index === 0 || /^[^#]/.test(line));
      return wordings.map((line) => {
        const [wording, ...facts] = line.trim().split(' || ');
        return { command: command.trim(), wording, facts, card, pools };
      });
    });
  });
}

/** What two tasks of one folder would contradict each other about. */
const claimsOf = ({ facts }) =>
  facts.map((fact) => fact.split(/:| has /, 1)[0]).filter((head) => !/^(git|files|example|deleted|<base>)$/.test(head));

function addFact(fact, folder, exchange, values) {
  const [, label, rest] = /^(?:(files|git|branches|project scripts|example|deleted): )?(.*)/.exec(fact);
  if (label === 'example') {
    const { request, command } = exampleFrom(rest);
    exchange.examples.push({ request: values.vary(request), command: values.fill(command) });
  } else if (label === 'deleted') exchange.deleted = [values.fill(rest)];
  else if (label === 'files') {
    for (const path of pathsIn(values.fill(rest)))
      for (const stem of values.chance.shuffled(['a1', 'b2', 'k7', 'x3']).slice(2))
        folder.add(path.replaceAll('*', stem));
  } else if (label === 'project scripts') folder.scripts = values.fill(rest).split(', ');
  else if (label) {
    if (!folder.git) folder.setGit(values.fill('on branch main, <state*>'));
    if (label === 'branches')
      folder.git.branches = [...new Set([...folder.git.branches, ...values.fill(rest).split(', ')])];
  } else {
    const [name, shape] = values.fill(rest).split(' has ');
    folder.shape(
      name === '<base>' ? values.get('file')[0] : name,
      shape.replace('<columns>', () => values.columns()),
    );
  }
}

function exchangeFor({ command, wording, facts, pools }, folder) {
  // A name with a blank is quoted, which only works where the slot is a whole word of the command.
  const slots = command.split(' ').filter((word) => word.includes('<file'));
  const isPlain = slots.every((word) => /^<file\d?(:[\w.]+)?>[;)]?$/.test(word)) && !command.includes('"');
  const isDescribed = wording.includes('<said');
  const values = folder.values.forTask(pools, { isDescribed, mayHaveBlanks: isPlain && isDescribed });
  const exchange = { reply: values.fill(command), request: values.vary(wording), examples: [] };
  for (const [slot, [path]] of values.known)
    if (/^(file|dir)\d?$/.test(slot)) folder.add(slot[0] === 'd' ? `${path}/` : path);
  const words = wording.replace(/<.*?>/g, '').match(/\b[a-z]{4,}\b/g);
  if (words && values.chance.next() < MISLEADING)
    folder.add(`${values.deepFolder()}${values.chance.pick(words)}.${values.fill('<ext*>')}`);
  for (const fact of [...facts, ...(command.startsWith('git ') ? ['git: '] : [])])
    addFact(fact, folder, exchange, values);
  return exchange;
}

/** The lines of one file. Those with `|` are the columns of a table, and come in a random order. */
function contentsFrom(templates, values) {
  const times = (make) => Array.from({ length: LINES_OF_A_KIND }, make).flat();
  if (!templates[0]?.startsWith('|')) {
    const [fixed, repeated] = ['^', ':'].map((mark) => templates.filter((line) => line[0] === mark));
    const lines = [...fixed, ...values.chance.shuffled(times(() => repeated))];
    return lines.map((line) => values.vary(line.slice(2)));
  }
  const columns = values.chance.shuffled(templates.map((line) => line.slice(2).split(' :: ')));
  for (const [index, [head]] of columns.entries())
    values.known.set(`@${head.toLowerCase().replace(/[^a-z]/g, '')}`, [String(index + 1)]);
  const row = () => columns.map(([, cell]) => values.vary(cell));
  const rows = [columns.map(([head]) => head), ...times(() => [row(), row(), row(), row(), row()])];
  return rows.map((cells) => cells.join(values.get('sep')[0]));
}

function folderUnder(card, values) {
  const lines = card
    .join('\n')
    .split(/\n(?![:|^])/)
    .flatMap((part) => {
      const [line, ...templates] = part.split('\n');
      return [values.vary(line), ...contentsFrom(templates, values).map((content) => `: ${content}`)];
    });
  const folder = folderFrom(lines, values);
  for (let others = values.chance.between(0, 4); others > 0; others--)
    folder.add(values.fill('<stem*>.<ext*>').replace(/\.(log|csv)$/, '.png'));
  return folder;
}

export function scenesFor(tasks, chance) {
  const groups = [];
  for (const task of chance.shuffled(tasks)) {
    const fits = (group) =>
      group[0].card === task.card &&
      group.length < (task.card ? TASKS_UNDER_A_CARD : TASKS_IN_A_FOLDER) &&
      !group.some((other) => claimsOf(other).some((claim) => claimsOf(task).includes(claim)));
    const group = groups.find(fits);
    if (group) group.push(task);
    else groups.push([task]);
  }
  return groups.map((group) => {
    const [{ card, pools }] = group;
    const values = new Values(chance, card && pools);
    const folder = card
      ? folderUnder(card, values)
      : new Folder(chance.next() < 0.04 ? '/' : values.fill('<here*>'), values);
    return { folder, exchanges: group.map((task) => exchangeFor(task, folder)) };
  });
}
