// The figures of one run of bench/accuracy.mjs.
import { percentile } from '../load.mjs';

function share(rows, holds) {
  const some = rows.filter(holds).length;
  return `${some}/${rows.length} (${Math.round((100 * some) / (rows.length || 1))}%)`;
}

const isRight = ({ pass }) => pass;
const isDoubted = ({ notes }) => notes.includes('Doubt:');

export function times(rows) {
  const all = rows.map(({ ms }) => ms);
  return `median ${percentile(all, 0.5)} ms, 90th percentile ${percentile(all, 0.9)} ms`;
}

export function reportAccuracy(results) {
  for (const group of new Set([...results.map((result) => result.group), 'all'])) {
    const members = results.filter((result) => group === 'all' || result.group === group);
    console.log(`${group}: ${share(members, isRight)} right`);
  }
  const offered = results.filter(({ command }) => command);
  const isSure = (row) => !isDoubted(row);
  console.log(`wrong, and offered with no doubt: ${share(results, (row) => !row.pass && row.command && isSure(row))}`);
  console.log(`right answers that have no doubt: ${share(results.filter(isRight), isSure)}`);
  console.log(`answers with no doubt that are right: ${share(offered.filter(isSure), isRight)}`);
  console.log(`answers with a doubt that are right: ${share(offered.filter(isDoubted), isRight)}`);
  const withRunnerUp = results.filter((row) => !row.pass && row.runnerUp);
  console.log(`wrong answers whose runner-up is right: ${share(withRunnerUp, ({ runnerUp }) => runnerUp.pass)}`);
  const looks = results.filter(({ kind }) => kind === 'read');
  console.log(
    `requests to see something that got a change: ${share(looks, ({ reason }) => reason.startsWith('changed other'))}`,
  );
}

/** For fitting the threshold in src/planner/confidence.ts: what each higher value would do with the first answers. */
export function reportThresholds(results) {
  for (let tenths = 1; tenths < 10; tenths++) {
    const isSure = (row) => row.command && !isDoubted(row) && row.sureness >= tenths / 10;
    const wrong = share(results, (row) => !row.pass && isSure(row));
    console.log(
      `sure from 0.${tenths}: wrong with no doubt ${wrong}, right with no doubt ${share(results.filter(isRight), isSure)}`,
    );
  }
}
