// No one switch removes Codex's tools. Some come from its features, and others from its catalog of models.
import { probe } from '../../../runner/probe.ts';
import { parsedJson } from '../../transport/http.ts';
import { eventsIn, modelFlag, type ProgramCaller, saved } from './caller.ts';
import { codexProvider } from './codex-config.ts';

const FEATURES =
  `apps browser_use code_mode code_mode_host code_mode_only computer_use context_management deferred_executor
  enable_fanout goals hooks image_generation memories multi_agent multi_agent_v2 plugins request_permissions_tool
  shell_snapshot shell_tool sleep_tool standalone_web_search tool_suggest unbounded_connection_retries unified_exec
  view_image`.split(/\s+/);

const SETTINGS = [
  ...FEATURES.map((feature) => `features.${feature}=false`),
  'agents.enabled=false',
  'web_search="disabled"',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'orchestrator.skills.enabled=false',
  'skills.include_instructions=false',
  'project_doc_max_bytes=0',
  'model_reasoning_effort="low"',
];

const NO_TOOLS = {
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
  tool_mode: null,
  multi_agent_version: null,
};

/** A Codex that does not print its catalog offers a few tools, which the settings above and its sandbox then refuse. */
async function catalogWithoutTools(folder: string): Promise<string[]> {
  const printed = await probe('codex', ['debug', 'models', '--bundled'], { cwd: folder, timeoutMs: 10_000 });
  const models = parsedJson<{ models?: object[] }>(printed ?? '')?.models;
  if (!Array.isArray(models)) return [];
  const catalog = JSON.stringify({ models: models.map((model) => ({ ...model, ...NO_TOOLS })) });
  return [`model_catalog_json=${JSON.stringify(saved(folder, 'models.json', catalog))}`];
}

export const codex: ProgramCaller = {
  async call({ system, conversation, model, folder }) {
    const { settings, env } = codexProvider();
    const instructions = `model_instructions_file=${JSON.stringify(saved(folder, 'instructions.md', system))}`;
    const args = [
      ...'exec --json --ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check'.split(' '),
      ...['--sandbox', 'read-only', ...modelFlag(model)],
      ...[...settings, ...SETTINGS, ...(await catalogWithoutTools(folder)), instructions].flatMap((setting) => [
        '-c',
        setting,
      ]),
    ];
    return { args: [...args, '-'], input: conversation, env };
  },
  read(stdout) {
    const events = eventsIn<{ type?: string; item?: { type?: string; text?: string }; error?: { message?: string } }>(
      stdout,
    );
    return {
      text: events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text ?? '',
      error: events.findLast(({ type }) => type === 'turn.failed')?.error?.message,
    };
  },
};
