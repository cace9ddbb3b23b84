// Whether a request points at what came before it. Nothing of the terminal is sent to a model unless it does.

const LEAD = 'for|of|in|to|on|with|from|about|at|into|like|did|does|do|is|was|are|were|using';
/** What a request without a verb, or without an object, starts with. */
const FRAGMENT = String.raw`the|for|in|on|to|from|with|without|by|as|but|\w+ (by|to|with|without|as)`;
/** These name a place or a time, and nothing on the screen. */
const NOT_ON_SCREEN =
  'folder|directory|dir|repo(sitory)?|project|machine|computer|system|branch|week|month|year|morning';

/** Most requests have none of these, and so need not wait for the long pattern to be compiled. */
const MAY_POINT =
  /\b(th[aeio]([st]|se|[mny])|it|same|now|and|also|again|only|instead|above|too|last|previous|error|output|failure|why|what|just)\b/i;

const POINTS_BACK = new RegExp(
  [
    // After such a word, only a fragment leans on what came before. "only list pdf files" stands alone.
    String.raw`^(now|then|and|also|again|only|instead)\b,?(( \S+)?\W*$| (${FRAGMENT})\b|.* ones?\W*$)`,
    String.raw`(^(\S+ ){0,2}(?<!s |thing )|\b(${LEAD}) )(that|this|those|these)\b(?! (${NOT_ON_SCREEN})\b)`,
    String.raw`^(?!.*\b(and|then|if)\b).*\b(them|they|it|that|those)( again| too| instead)?\W*$`,
    String.raw`\b(the same|same) (for|but|again|thing|with|in|on)\b|\bthe same\W*$|\b(above|instead|again|too)\W*$`,
    String.raw`\b(last|previous) (command|output|error|run|one)\b|\bthe (error|output|failure)\W*$`,
    String.raw`^why (did|does|is|was|not)\b|\bwhat (went wrong|happened)\b|\b(just now|i just)\b`,
  ].join('|'),
  'i',
);

/** It says that the last answer was wrong. */
export const objects = (request: string): boolean =>
  /^\s*((no|nope|wrong)\b *([,.!:;-] |[.!]*$)|(no )?(that|this|it)('s| is| was)? (not |wrong\b|the wrong )|not that\b)/i.test(
    request,
  );

export const pointsBack = (request: string): boolean =>
  objects(request) || (MAY_POINT.test(request) && POINTS_BACK.test(request.trim()));
