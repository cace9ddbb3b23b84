// The last score of each model.
import * as z from 'zod/mini';
import { driftPath, trySaving } from '../../config/home.ts';
import { readJson } from '../../core/files.ts';

const ScoreSchema = z.object({
  model: z.string(),
  provider: z.string(),
  /** Two profiles can give one name to different models. */
  profile: z.optional(z.string()),
  right: z.number(),
  total: z.number(),
  wrong_without_doubt: z.number(),
  /** Answers that could not be run safely here. They count as neither right nor wrong. */
  not_run: z.number(),
  median_ms: z.number(),
  date: z.string(),
});

export type Score = z.infer<typeof ScoreSchema>;

const path = (): string => driftPath('cache', 'scores.json');

/** Saves the score in place of that model's last, and returns those of the other models. */
export function saveScore(score: Score): Score[] {
  const stored = readJson<{ scores?: unknown }>(path());
  const others = (z.array(ScoreSchema).safeParse(stored?.scores).data ?? []).filter(
    ({ model, provider, profile }) => model !== score.model || provider !== score.provider || profile !== score.profile,
  );
  trySaving(path(), JSON.stringify({ version: 1, scores: [score, ...others] }));
  return others;
}
