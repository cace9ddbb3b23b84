// Values for the slots of a task, such as <file:csv> and <n2>. README.md lists them.
import { readFileSync } from 'node:fs';

const DEFINITION = /^<([a-z]+)> = (.*)$/gm;
const SLOT = /<(@?[a-z]+)(\d?)(?:\.(\d))?(\*)?(?::([\w.]+))?>( ?)/g;
const CHOICE = /<([^<>|]*(?:\|[^<>|]*)+)>/g;
const RANGE = /<(\d+)-(\d+)>/g;
const TRIES = 50;

const definitionsIn = (text) =>
  [...text.matchAll(DEFINITION)].map(([, kind, values]) => [
    kind,
    values.split(' || ').map((value) => value.split(' :: ').map((part) => (part === '\\t' ? '\t' : part))),
  ]);
const COMMON = definitionsIn(readFileSync(new URL('../slots.txt', import.meta.url), 'utf8'));

export const poolsFor = (text) => new Map([...COMMON, ...definitionsIn(text)]);
export const withoutDefinitions = (text) => text.replace(DEFINITION, '');
export const shown = (name) => (name.includes(' ') ? `'${name}'` : name);

/** Each slot keeps its value. */
export class Values {
  /** `stems` are the file names that nothing else in the folder has taken. */
  constructor(chance, pools = poolsFor(''), known = new Map(), stems = chance.shuffled(pools.get('stem').flat())) {
    Object.assign(this, { chance, pools, known, stems });
  }

  /** For one task in the same folder. `isDescribed`: the request does not spell its file, which must then be near. */
  forTask(pools, { isDescribed, mayHaveBlanks }) {
    const values = new Values(this.chance, pools, new Map(this.known), this.stems);
    return Object.assign(values, { isDescribed, mayHaveBlanks });
  }

  folder() {
    const roll = this.chance.next();
    const isFar = roll > 0.7 && !this.isDescribed;
    return this.fill(isFar ? '<root*>/<folder*>' : roll > 0.55 ? '<folder*>/<folder*>' : '<folder*>');
  }

  file(ending = 'txt') {
    const blank = this.mayHaveBlanks ? ' ' : '-';
    const tail = this.chance.pick([...Array(8).fill(''), '_old', '-2023', '2', `${blank}final`, `${blank}v2`]);
    // A file this deep is left off the card, and Drift tells of it beside the request.
    const isDeep = this.isDescribed && this.chance.next() < 0.25;
    const above = isDeep ? this.deepFolder() : this.chance.next() < 0.35 ? `${this.folder()}/` : '';
    return `${above}${this.stems.pop() ?? this.fill('<stem*>-<name*>')}${tail}.${ending}`;
  }

  deepFolder() {
    return this.fill('<folder*>/<folder*>/<folder*>/');
  }

  draw(kind, ending) {
    if (kind === 'file') return [this.file(ending)];
    if (kind === 'dir') return [this.folder()];
    return this.chance.pick(this.pools.get(kind)).map((part) => this.vary(part));
  }

  /** The parts of a slot's value, which no other slot has if that can be helped. */
  get(kind, index = '', ending = undefined) {
    if (kind === 'said') return /[a-z]+(?=[^/]*$)/.exec(this.get('file', index)[0]);
    for (let tries = 1; !this.known.has(kind + index); tries++) {
      if (kind.startsWith('@')) throw new Error(`There is no column ${kind}.`);
      const parts = this.draw(kind, ending);
      const isTaken = [...this.known].some(([slot, [other]]) => other === parts[0] && !slot.startsWith('@'));
      if (!isTaken || tries === TRIES) this.known.set(kind + index, parts);
    }
    return this.known.get(kind + index);
  }

  fill(text) {
    return text.replace(SLOT, (whole, kind, index, part = 1, isFresh, ending, blank) => {
      if (!this.pools.has(kind) && !/^(file|dir|said|@.*)$/.test(kind)) return whole;
      const value = (isFresh ? this.draw(kind, ending) : this.get(kind, index, ending))[part - 1];
      if (value === undefined) throw new Error(`${whole} has no such part.`);
      return value === '' ? '' : (kind === 'file' ? shown(value) : value) + blank;
    });
  }

  /** Also picks one of <a|b>, and a number of <01-31>. A command has neither. */
  vary(text) {
    const ranged = text.replace(RANGE, (_, least, most) =>
      String(this.chance.between(Number(least), Number(most))).padStart(least.length, '0'),
    );
    return this.fill(ranged).replace(CHOICE, (_, options) => this.chance.pick(options.split('|')));
  }

  /** A header in which <col> is column <k>, and <col2> is column <k2>. */
  columns() {
    const placed = new Map(
      ['', '2', '3']
        .filter((index) => this.known.has(`col${index}`))
        .map((index) => [Number(this.get('k', index)[0]), this.get('col', index)[0]]),
    );
    const spare = this.chance
      .shuffled(this.pools.get('col').flat())
      .filter((name) => ![...placed.values()].includes(name));
    const length = Math.max(3, ...placed.keys()) + this.chance.between(0, 1);
    return Array.from({ length }, (_, index) => placed.get(index + 1) ?? spare[index]).join(', ');
  }
}
