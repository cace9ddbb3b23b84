// A made-up folder: its paths, the contents of its files, and what git and the settings say there.

const NAME = /\+(\d+) \*[^,}]*|((?:'[^']*'|"[^"]*"|[^\s,{}])+)|[{}]/g;
const CELLS = [
  [/date|day|joined|hired|created|due|born|since|expir|start|end/i, '<day*>'],
  [/time|clock/i, '<clock*>'],
  [/mail/i, '<user*>@example.org'],
  [/year/i, '20<10-25>'],
  [/name|owner|author|customer|user|artist|driver|student|observer|client|assignee/i, '<person*>'],
  [/city|country|region|town|site|location/i, '<Oslo|Lima|Pune|Cork>'],
  [/status|state|level|type|category|team|product|item|title|department|class|method|genre|species|note/i, '<name*>'],
  [/./, '<1-90>'],
];
const FILLERS = [
  [/\.txt$/, '<prose*>'],
  [/\.log$/, '<log*>'],
  [/\.(conf|cfg|ini|toml|ya?ml)$/, '<setting*>'],
];

const unquoted = (name) => name.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
export const isNear = (path) => !/^(\/|~|\.\.)/.test(path);

/** The name that comes `step` places after this one in a series. */
function laterName(path, step) {
  const numbered = /\d+(?=[^/\d]*\.\w+$)/;
  return numbered.test(path)
    ? path.replace(numbered, (digits) => String(Number(digits) + step).padStart(digits.length, '0'))
    : path.replace(/(\.\w+)?$/, `_${step}$1`);
}

export function pathsIn(listing) {
  const [paths, open] = [[], ['']];
  for (const [token, more, name] of listing.matchAll(NAME)) {
    const last = paths.at(-1);
    if (token === '{') open.push(last);
    else if (token === '}') open.pop();
    else if (more) paths.push(...Array.from({ length: Number(more) }, (_, index) => laterName(last, index + 1)));
    else paths.push(open.at(-1) + unquoted(name));
  }
  return paths;
}

export class Folder {
  /** Folders end in a slash. Paths elsewhere on the machine are here too. */
  paths = new Set();
  contents = new Map();
  /** The files whose lines were written out, so that a command's output on them means something. */
  written = new Set();
  scripts = [];
  instructions = '';
  tools = 'GNU';
  system = 'Linux';

  constructor(cwd, values) {
    Object.assign(this, { cwd, values });
  }

  add(given) {
    const path = given.replace(/^\.\//, '');
    for (const { index } of isNear(path) ? path.matchAll(/\//g) : []) this.paths.add(path.slice(0, index + 1));
    this.paths.add(path);
  }

  write(path, lines) {
    this.add(path);
    this.contents.set(path, `${lines.join('\n')}\n`);
  }

  /** `shape` is "columns 1=a 2=b", "a, b", or the keys of a JSON file. */
  shape(path, shape) {
    if (/^[{[]/.test(shape))
      return this.write(path, [
        shape.replace(/([^\s,{}[\]][^,{}[\]]*)([{[]?)/g, (_, key, opens) => `"${key}":${opens || 1}`),
      ]);
    const listing = shape.replace(/, parted by.*/, '');
    const heads = shape.startsWith('columns') ? listing.split(/ \d+=/).slice(1) : listing.split(', ');
    const separator = shape.endsWith('tabs') || path.endsWith('.tsv') ? '\t' : shape.endsWith(';') ? ';' : ',';
    const row = () => heads.map((head) => this.values.vary(CELLS.find(([like]) => like.test(head))?.[1] ?? ''));
    this.write(
      path,
      [heads, row(), row()].map((cells) => cells.join(separator)),
    );
  }

  setGit(line) {
    const listed = (label) => new RegExp(`${label}: ([^;]*)`).exec(line)?.[1].split(', ') ?? [];
    const [head, ...state] = line.split(';', 1)[0].replace('stashes', 'stash').split(', ');
    this.git = { branch: /^on branch (.*)/.exec(head)?.[1], state, branches: listed('branches'), tags: listed('tags') };
  }

  /** Takes one line of a card. */
  learn(line) {
    const [, label, rest] = /^(Files|Git|Scripts|Tools|Instructions): (.*)/.exec(line) ?? [];
    const [, path, shape] = /^('.*?'|\S+) has (.*)/.exec(line) ?? [];
    if (label === 'Files') for (const listed of pathsIn(rest)) this.add(listed);
    else if (label === 'Git') this.setGit(rest);
    else if (label === 'Scripts') this.scripts = rest.split(', ');
    else if (label === 'Tools') [, this.tools, this.system] = /(\w+) \((.*)\)/.exec(rest);
    else if (label === 'Instructions') this.instructions = rest;
    else if (path) this.shape(unquoted(path), shape);
    else throw new Error(`This is no line of a card: ${line}`);
  }

  /** Drift shows a model some lines of a file, also where they do not matter. So a file gets lines unless `commands` go by its format. */
  fillFiles(commands) {
    const parsers = commands.filter((command) =>
      /\b(awk|cut|join|jq|paste|bc|sed|sort -|grep -\w*[oEP])/.test(command),
    );
    for (const path of this.paths) {
      const [, filler] = FILLERS.find(([ending]) => ending.test(path)) ?? [];
      if (filler && !this.contents.has(path) && !parsers.some((command) => command.includes(path)))
        this.write(
          path,
          [1, 2, 3].map(() => this.values.vary(filler)),
        );
    }
  }
}
