// What is corrected, doubted and refused in one answer, with no model.

import { defaultSettings } from '../../src/config/settings.ts';
import { contextFor } from '../../src/context/context.ts';
import { readFolderSummary } from '../../src/context/folder-summary.ts';
import { commandsOf, planOf } from '../../src/core/plan.ts';
import { doubtText } from '../../src/fronts/wording/doubts.ts';
import { examine } from '../../src/planner/examine.ts';
import { check } from '../../src/safety/check.ts';
import { scratchHome } from '../support/fixtures.ts';

async function examiner() {
  const home = scratchHome(`touch invoice1.pdf invoice2.pdf a.gz; mkdir docs
    printf 'Id,Time,Level,Host\\n1,10:00,INFO,a\\n2,10:01,WARN,b\\n' > a.csv; printf 'Host,Level\\na,1\\nb,2\\n' > b.csv`);
  const world = { cwd: home.work, home: home.path, driftHome: home.store, env: {}, shell: 'bash' };
  const card = await readFolderSummary(home.work);
  return (said, command, more = {}) =>
    examine(planOf(command), {
      ...{ said, world, context: contextFor(said, card, '', false), settings: defaultSettings(), ...more },
      check: (plan) => ({ ...check(commandsOf(plan), world), plan }),
    }).then(
      ({ checked, doubts }) => [...commandsOf(checked.plan), ...doubts.map(doubtText)].join(' # '),
      ({ message }) => `refused: ${message}`,
    );
}

test('a request to see something never gets a change', async () => {
  const examined = await examiner();
  for (const [said, command] of [
    ['what did I delete in Downloads earlier', "find . -name '*.gz' -delete"],
    ['please list the files and folders', 'mv a.gz docs'],
    ['show a.csv with semicolons', "sed -i 's/,/;/g' a.csv"],
    ['show the WARN lines in a.csv', "sed -i '/WARN/!d' a.csv"],
    ['list the hosts in a.csv', 'sort -u -o a.csv a.csv'],
    ['count the rows in a.csv', 'wc -l a.csv >> a.csv'],
    ['show the levels in a.csv', 'perl -pi -e s/o/x/ a.csv'],
    ['compare a.csv to b.csv', 'cp a.csv b.csv'],
    ['show a look into a.csv', 'sort -o a.csv a.csv'],
    ['how many pdfs are there?', 'ls *.pdf | wc -l > count'],
    ['which process uses the most memory', 'pkill node'],
    ['¿cuántos archivos hay?', 'rm a.gz'],
    ['total size of the archives', 'rm a.gz'],
    ['number of lines in a.csv', 'rm a.csv'],
    ['files bigger than 1MB', 'rm *.pdf'],
    ['files that were deleted in the last commit', 'rm a.gz'],
  ])
    expect([said, await examined(said, command, { isSmall: true })]).toEqual([
      said,
      expect.stringContaining('only asks to see'),
    ]);
  for (const [said, command] of [
    ['find the archives and delete them', 'rm a.gz'],
    ['any archives here? if so, remove them', 'rm a.gz'],
    ['show me how to delete a.gz', 'rm a.gz'],
    ['list the pdfs into all.txt', 'ls *.pdf > all.txt'],
    ['list the pdfs in all.txt', 'ls *.pdf > all.txt'],
    ['list the pdfs into b.csv', 'ls *.pdf > b.csv'],
    ['finder junk should go', 'rm a.gz'],
    ['muestra los archivos y bórralos', 'rm a.gz'],
    ['the constructor of a.gz can go', 'rm a.gz'],
    ['sort a.csv in place', 'sort -o a.csv a.csv'],
    ['what is in it', 'cat a.csv 2>/dev/null'],
  ])
    expect(await examined(said, command)).toBe(command);
  expect(await examined('what archives are here', 'rm a.gz')).toContain('only asks to see');
  expect(await examined('total size of the archives', 'rm a.gz')).toMatch(/^rm a.gz.*only have asked/s);
  expect(await examined('reverse what you did', 'drift undo')).toMatch(/^drift undo/);
  expect(await examined('last change made here', 'drift undo', { isSmall: true })).toMatch(/^drift undo # /);
  expect(await examined('files bigger than 1MB', 'rm *.pdf', { revises: 'rm *' })).toBe('rm *.pdf');
  expect(await examined('the three largest pdfs', 'rm *.pdf', { isSmall: true })).toMatch(/only (have )?ask/);
});

test('a read can be shown before its trial, which a signal ends', async () => {
  const examined = await examiner();
  const [command, stopper] = ['grep zebra a.csv | sort', new AbortController()];
  expect(await examined('any zebras', command, { tries: true })).toMatch(/ # .*nothing/);
  const stopping = { tries: true, signal: stopper.signal, onUntried: () => stopper.abort() };
  expect(await examined('any zebras', command, stopping)).toBe(command);
});

test("a column that the request goes by gets its own table's number", async () => {
  const examined = await examiner();
  for (const [said, given, corrected = given] of [
    ['count rows per Level in a.csv', 'cut -d, -f2 a.csv | sort | uniq -c', 'cut -d, -f3 a.csv | sort | uniq -c'],
    ['the host column of a.csv', "tail -n +2 a.csv | awk -F, '{print $1}'", "tail -n +2 a.csv | awk -F, '{print $4}'"],
    ['sort a.csv by time', 'sort -t, -k1,1 a.csv', 'sort -t, -k2,2 a.csv'],
    ['count rows per Level in b.csv', 'cut -d, -f2 b.csv | sort -k1 | uniq -c'],
    ['the time for each level in a.csv', 'cut -d, -f2 a.csv'],
    ['b.csv without the host column', 'cut -d, -f2 b.csv'],
    ['names of each host in a.csv with a warning', 'awk -F, \'$3=="WARN" {print $4}\' a.csv'],
  ])
    expect(await examined(said, given)).toBe(corrected);
});

test('a correction never puts an output over real files', async () => {
  const examined = await examiner();
  expect(await examined('zip up all the pdfs', "zip -r 'invoice*.pdf' 'invoice*.pdf'")).toMatch(
    /^zip -r 'invoice\*\.pdf' /,
  );
  expect(await examined('zip up all the pdfs', "zip all.zip 'invoice*.pdf'")).toBe('zip all.zip invoice*.pdf');
});

test('what cannot work here is doubted', async () => {
  const examined = await examiner();
  for (const [command, doubt, more] of [
    ['cd /home/ubuntu/app', 'There is no /home/ubuntu/app.'],
    ['pip install -r requirements.txt', 'There is no requirements.txt.'],
    ['./deploy.sh', 'There is no ./deploy.sh.'],
    ['history | grep ssh', 'history would run in a new shell'],
    ['fc -l', '^fc -l # fc would run in a new shell[^#]*$'],
    ['ls docs', 'the command that you asked to change', { revises: 'ls docs' }],
  ])
    expect(await examined('go on', command, more)).toMatch(new RegExp(doubt));
});

test('a right answer in other words than the request has no doubt', async () => {
  const examined = await examiner();
  for (const [said, command] of [
    ['make a folder and enter it', 'mkdir new && cd new'],
    ['the import says "permission denied on open"', 'chmod +r a.csv'],
    ['make files page1.txt to page4.txt', 'touch page{1..4}.txt'],
    ['lines 12 to 15 of a.csv', 'head -15 a.csv | tail -4'],
    ['20% of 85', "awk 'BEGIN {print 85 * 0.2}'"],
    ['set a.csv to 640', 'chmod u=rw,g=r,o= a.csv'],
    ['cherche « chain » ici', 'grep -r chain .'],
    ['list ~/work', 'ls "$HOME/work"'],
  ])
    expect(await examined(said, command)).toBe(command);
});

test('a ranking of folders is no answer to a request for files', async () => {
  const examined = await examiner();
  for (const command of ['du -sh * | sort -rh | head', 'du -ah . | sort -rh | head'])
    expect(await examined('the largest files in this folder', command)).toContain('lists folders too');
  for (const [said, command] of [
    ['the largest files and folders', 'du -sh * | sort -rh | head'],
    ['what takes the most space', 'du -sh * | sort -rh | head'],
    ['the largest pdf files', 'du -h *.pdf | sort -rh | head'],
    ['the largest files', 'find . -type f -exec du -h {} + | sort -rh | head'],
    ['size of the files in docs', 'du -sh docs'],
  ])
    expect(await examined(said, command)).toBe(command);
});
