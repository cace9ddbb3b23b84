// The cluster or account that a command would reach, so that the verdict can name it.
import { attempt, MALFORMED } from '../../core/errors.ts';
import type { Given } from '../calls/arguments.ts';
import type { Call } from '../calls/call.ts';
import { textIfSmall } from '../files/locate.ts';
import { variableValues } from '../shell/parameter.ts';
import { withEllipses } from '../shell/value.ts';

function actsOn({ collector }: Call, target: string | undefined): void {
  const { targets } = collector.effects;
  if (target && targets.length < 20 && !targets.includes(withEllipses(target))) targets.push(withEllipses(target));
}

function setting(call: Call, name: string): string | undefined {
  return call.shell.variables.get(name)?.[0]?.shown ?? call.collector.world.env[name];
}

function configText(call: Call, path: string): string {
  return textIfSmall(`${call.collector.world.home}/${path}`) ?? '';
}

export function awsProfile(call: Call, given: Given): void {
  actsOn(call, `the AWS profile ${given.value('PROFILE')?.shown ?? setting(call, 'AWS_PROFILE') ?? 'default'}`);
}

export function googleProject(call: Call, given: Given): void {
  const configuration = configText(call, '.config/gcloud/active_config').trim() || 'default';
  const stored = /^project\s*=\s*(\S+)/m.exec(
    configText(call, `.config/gcloud/configurations/config_${configuration}`),
  )?.[1];
  const project = given.value('PROJECT')?.shown ?? setting(call, 'CLOUDSDK_CORE_PROJECT') ?? stored;
  actsOn(call, project && `the Google Cloud project ${project}`);
}

export function azureSubscription(call: Call, given: Given): void {
  // The file may have any other shape.
  const stored: string | undefined = attempt(
    [...MALFORMED, 'TypeError'],
    () =>
      JSON.parse(configText(call, '.azure/azureProfile.json')).subscriptions.find(
        (item: { isDefault: boolean }) => item.isDefault,
      ).name,
  );
  const subscription = given.value('SUBSCRIPTION')?.shown ?? stored;
  actsOn(call, subscription && `the Azure subscription ${subscription}`);
}

export function kubernetesContext(call: Call, given: Given): void {
  const { home, env } = call.collector.world;
  const file =
    given.value('KUBECONFIG')?.text ??
    variableValues('KUBECONFIG', call)?.[0]?.text ??
    env.KUBECONFIG ??
    `${home}/.kube/config`;
  const current = file
    .split(':')
    .map((path) => /^\s*"?current-context"?:\s*["']?([^\s"',]+)/m.exec(textIfSmall(path) ?? '')?.[1])
    .find(Boolean);
  const switched = call.collector.effects.programs
    .slice(-20)
    .findLast(({ args }) => args.includes('use-context'))
    ?.args.at(-1);
  const context = given.value('CONTEXT')?.shown ?? switched ?? current;
  const namespace = given.value('NAMESPACE')?.shown;
  actsOn(
    call,
    `${context ? `the Kubernetes context ${context}` : 'the current Kubernetes context'}${namespace ? `, namespace ${namespace}` : ''}`,
  );
}
