// Docker and its kin, Kubernetes and Helm.

import { orUndefined } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { Family, Rule } from '../call.ts';
import { lookUp } from '../parameter.ts';
import { literal } from '../value.ts';
import { type Subcommand, tool } from './verbs.ts';

const RUN_FLAGS =
  'e env u user w workdir v volume p publish name network net mount entrypoint env-file platform l label m memory h hostname restart cpus add-host gpus device cap-add';

function runInside({ call, phrase }: Subcommand): void {
  const verb = phrase.split(' ').at(-1) ?? '';
  const options = call.leadingOptions(RUN_FLAGS, call.args.slice(call.words.indexOf(verb) + 1));
  const [container, ...command] = options.operands;
  for (const volume of options.values('v volume')) {
    const [source = '', , mode] = volume?.text.split(':') ?? [];
    if (!/^[./]/.test(source) || mode === 'ro') continue;
    call.opaque(`lets the container change ${source}`);
    if (source === '/') call.destroys('system', "gives the container this machine's whole disk");
  }
  call.run(command, { shell: call.remote(container?.shown ?? 'a container') });
}

const docker: Rule = tool({
  realm: 'containers',
  offline: true,
  valued: 'H host context c f? file p? project-name profile env-file log-level project-directory',
  nouns:
    'container image volume network system compose buildx builder context service stack swarm node secret plugin machine',
  looks: /^(\w+ )?(images|stats|port|diff|events|df|config)$/,
  changes: /^(rmi|(image|network|buildx|builder|context) (rm|remove|prune)|config)$/,
  dryRun: 'dry-run',
  special: (subcommand) => {
    const { call, options, phrase, operands } = subcommand;
    if (/(^| )(pull|push|login|search|build|run|up)$/.test(phrase) || options.has('H host context')) call.usesNetwork();
    if (/(^| )(run|exec)$/.test(phrase)) runInside(subcommand);
    if (/(^| )(cp|save|export|build)$/.test(phrase) || options.has('o output')) call.opaque('may write files here');
    if (/(^| )down$/.test(phrase) && options.has('v volumes'))
      call.destroys('containers', 'down -v deletes the volumes, with their data', 'leave out -v');
    // Without force it refuses a running container, and named volumes stay.
    if (
      /^(container )?rm$/.test(phrase) &&
      !options.has('f force v volumes') &&
      operands.every((operand) => !operand.open)
    ) {
      call.changes('containers', 'removes a stopped container');
      return true;
    }
    return false;
  },
});

/** `compose -f FILE` takes a value, where `rm -f` and `logs -f` take none. */
const dockerWithCompose: Rule = (call) => {
  const args = call.program.endsWith('-compose') ? [literal('compose'), ...call.args] : [...call.args];
  const start = args.findIndex(({ text }) => text === 'compose') + 1;
  while (start > 0 && /^-[fp]$/.test(args[start]?.text ?? '')) args.splice(start, 2);
  docker(call.withArgs(args));
};

function kubernetesContext({ call, options }: Subcommand): string {
  const { home, env } = call.ledger.world;
  const file =
    options.flags.find(({ name }) => name === 'kubeconfig')?.value?.text ??
    lookUp('KUBECONFIG', call)?.[0]?.text ??
    env.KUBECONFIG ??
    `${home}/.kube/config`;
  const current = file
    .split(':')
    .map((path) => /^\s*"?current-context"?:\s*["']?([^\s"',]+)/m.exec(orUndefined(() => readText(path)) ?? '')?.[1])
    .find(Boolean);
  const switched = call.ledger.effects.programs
    .slice(-20)
    .findLast(({ args }) => args.includes('use-context'))
    ?.args.at(-1);
  const context = options.flags.find(({ name }) => /^(kube-)?context$/.test(name))?.value?.shown ?? switched ?? current;
  const namespace = options.value('n namespace')?.shown;
  return `${context ? `the Kubernetes context ${context}` : 'the current Kubernetes context'}${namespace ? `, namespace ${namespace}` : ''}`;
}

export const CONTAINERS: Family = {
  'docker podman nerdctl docker-compose podman-compose': dockerWithCompose,
  'kubectl oc k': tool({
    realm: 'cloud',
    valued: 'n namespace context kubeconfig cluster user s server as l selector o output f filename c container',
    nouns: 'config rollout auth',
    looks: /^(api-resources|api-versions|cluster-info|diff|events|wait|auth can-i|config current-context)$/,
    destroys: /^drain$/,
    dryRun: 'dry-run',
    target: kubernetesContext,
    special: ({ call, phrase, options, operands }) => {
      if (call.program === 'k') call.opaque('is taken to be an alias of kubectl');
      if (options.has('output-directory') && !options.hasExactly('output')) call.opaque('writes files here');
      if (phrase === 'cp') call.opaque('may write files here');
      if (/^(exec|run|debug)$/.test(phrase))
        call.run(operands.slice(1), { shell: call.remote(operands[0]?.shown ?? 'a pod') });
      if (options.hasExactly('dry-run')) return;
      if (options.has('prune') || (phrase === 'replace' && options.has('force')))
        call.destroys('cloud', `${phrase} deletes resources too`);
      if (phrase === 'scale' && call.words.some((word) => /^(--replicas=)?0$/.test(word)))
        call.destroys('cloud', 'scale stops every replica');
    },
  }),
  helm: tool({
    realm: 'cloud',
    valued: 'n namespace kube-context kubeconfig f values',
    nouns: 'repo plugin dependency',
    looks: /^(template|lint|env)$/,
    changes: /^(repo|plugin) (remove|rm|uninstall)$/,
    dryRun: 'dry-run',
    target: kubernetesContext,
    special: ({ call, options }) =>
      options.hasExactly('output-dir post-renderer') && call.opaque('writes files or runs another program'),
  }),
  'minikube kind k3d colima multipass lxc incus virsh vagrant VBoxManage': tool({
    realm: 'containers',
    offline: true,
    nouns: 1,
    destroys: /^(undefine|unregistervm|vol-delete)\b/,
  }),
};
