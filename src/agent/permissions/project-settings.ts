// projects.json: for each project, whether the user trusts its set-up, and which commands need no approval there.
import * as z from 'zod/mini';
import { writeSetting } from '../../config/edit.ts';
import { driftPath } from '../../config/home.ts';
import { parseJsonObject } from '../../config/json.ts';
import { DriftError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';

const FORMAT_VERSION = 1;
const ProjectSchema = z.object({
  /** The user's answer, and a digest of the servers and profiles that it was about. */
  trust: z.optional(z.object({ given: z.boolean(), servers: z.string() })),
  allowed: z.optional(z.array(z.string())),
});
const FileSchema = z.object({
  version: z.optional(z.literal(FORMAT_VERSION)),
  projects: z.optional(z.record(z.string(), ProjectSchema)),
});

export type Project = z.infer<typeof ProjectSchema>;

function allProjects(): Record<string, Project> {
  const path = driftPath('projects.json');
  const { data } = FileSchema.safeParse(parseJsonObject(readText(path) ?? '', path));
  if (data) return data.projects ?? {};
  throw new DriftError(
    `${path} is damaged, or is from a newer Drift.`,
    'Upgrade Drift, or remove that file to be asked anew.',
  );
}

export const projectAt = (root: string): Project => allProjects()[root] ?? {};

export function changeProject(root: string, change: Project): void {
  const project = { ...projectAt(root), ...change };
  writeSetting('version', FORMAT_VERSION, 'projects.json');
  writeSetting(['projects', root], project, 'projects.json');
}
