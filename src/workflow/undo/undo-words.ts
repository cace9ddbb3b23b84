const LAST = '(that|this|it|last|(the |my |your )?last (one|command|run|change)|what (you|i) (just )?(did|ran))';
const ASKS_FOR_UNDO = new RegExp(
  `^(oops,? )?(please )?(undo( ${LAST})?|(revert|roll back) ${LAST}|(take|roll) (that|it) back)(,? please)?[.!]*$`,
  'i',
);

/** A request that only asks Drift to take back its last run. It needs no model, which might answer with `rm`. */
export const asksForUndo = (request: string): boolean => ASKS_FOR_UNDO.test(request.trim().replace(/\s+/g, ' '));
