import { asksForUndo } from '../../src/workflow/undo/undo-words.ts';

test("only words that can mean nothing but Drift's last run ask for undo", () => {
  const asking = ['undo', 'revert that', 'Oops, undo what you just did!', 'roll it back please'];
  const others = ['revert', 'undo my last commit', 'revert that commit', 'reverse this', 'reverse it'];
  expect([...asking, ...others].filter(asksForUndo)).toEqual(asking);
});
