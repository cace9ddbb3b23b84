const ASKS_FOR_UNDO =
  /^(please )?(undo( (that|this|it|last|(the |my )?last (one|command|run|change)))?|take (that|it) back)(,? please)?[.!]*$/i;

/** A request that only asks Drift to take back its last run. It needs no model, which might answer with `rm`. */
export const asksForUndo = (request: string): boolean => ASKS_FOR_UNDO.test(request.trim().replace(/\s+/g, ' '));
