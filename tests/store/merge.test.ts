import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { merged } from '../../src/store/restore/merge.ts';
import { StoreWriter, savedBytes } from '../../src/store/storage/objects.ts';
import { afterThisTest, scratchHome } from '../support/fixtures.ts';
import { treeState } from '../support/home.ts';
import { plainHome, said, undo } from './support.ts';

test('undo keeps later lines, leaves a clash alone, and redo is exact', async () => {
  const home = plainHome('seq 9 > kept; seq 9 > clash');
  await home.run('perl -pi -e s/3/three/ kept clash');
  home.sh('echo mine >> kept; perl -pi -e s/three/drei/ clash');
  const { '/kept': kept, '/clash': clash } = treeState(home.work);
  const result = await undo(home);
  expect([result.code, said(result)]).toEqual([1, expect.stringMatching(/Merged kept changed since.*-three \+3/)]);
  expect([home.read('kept'), treeState(home.work)['/clash']]).toEqual([home.sh('seq 9; echo mine'), clash]);
  await home.drift(['redo', '--yes']);
  expect(treeState(home.work)).toMatchObject({ '/kept': kept, '/clash': clash });
  expect((await home.drift(['diff', '--since', '1h'])).stdout).not.toContain('+mine');
  // The version from before the run is what the run found, and not the merged text.
  await home.drift(['cleanup', '--yes', '--days', '9']);
  await home.drift(['restore', '--yes', 'kept']);
  expect(home.read('kept')).toBe(home.sh('seq 9'));
});

test("a merge takes out just the run's lines, unless the later ones touch them", () => {
  const home = scratchHome();
  process.env.DRIFT_HOME = home.store;
  afterThisTest(() => delete process.env.DRIFT_HOME);
  const from = `${home.work}/file`;
  const edit = fc.record({ at: fc.nat(11), kind: fc.constantFrom('change', 'add', 'delete') });
  fc.assert(
    fc.property(edit, edit, fc.constantFrom('\n', '\r\n'), fc.boolean(), (run, later, lineEnd, endsLine) => {
      const textWith = (edits) =>
        Array.from({ length: 12 }, (_, at) => {
          let lines = [`é ${at}`];
          for (const [who, { kind }] of Object.entries<typeof run>(edits).filter(([, one]) => one.at === at))
            lines = { change: [who], add: [who, ...lines], delete: [] }[kind];
          return lines;
        })
          .flat()
          .join(lineEnd) + (endsLine ? lineEnd : '');
      const writer = new StoreWriter();
      const [wanted, expected, current] = [{}, { run }, { run, later }].map((edits) => {
        writeFileSync(from, textWith(edits));
        return writer.save(from);
      });
      writer.close();
      const step = merged({ change: undefined, from, path: from, current, expected, wanted, renames: false });
      const text = step && savedBytes(step.wanted).toString();
      if (Math.abs(run.at - later.at) > 2) expect(text).toBe(textWith({ later }));
      else if (step && run.at !== later.at) expect(text).toBe(textWith({ later }));
      else if (step && later.kind !== 'delete') expect(text).toMatch(/^(?!.*[<=>]{7}).*later/s);
    }),
    { seed: 29, numRuns: 120 },
  );
});
