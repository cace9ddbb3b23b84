// The page is built from nodes, never from markup, so no text can become any.

export type Child = Node | string | false | null | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>> | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(
    document.createElement(tag),
    typeof properties === 'string' ? { className: properties } : properties,
  );
  return fill(node, ...children);
}

export function fill<Parent extends HTMLElement>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return parent;
}

export function button(label: string, onclick: () => unknown, className: string = ''): HTMLButtonElement {
  return el('button', { type: 'button', className, onclick }, label);
}

export const badge = (text: string, tone: string = text): HTMLElement =>
  el('span', `badge ${tone.replaceAll(' ', '-')}`, text);
export const fault = (error: unknown): HTMLElement =>
  el('p', { className: 'fault', role: 'alert' }, (error as Error).message);

export const STOPPED = 'Drift has stopped. Run `drift web` again.';

export async function api<Result>(route: string, query: Record<string, string> = {}, body?: object): Promise<Result> {
  const response = await fetch(
    `/api/${route}?${new URLSearchParams(query)}`,
    body && { method: 'POST', body: JSON.stringify(body) },
  ).catch(() => Promise.reject(new Error(STOPPED)));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Fills `target` with what `draw` makes, unless a later call has taken it over by then. */
export function latest(target: HTMLElement): (draw: () => Promise<Child[]>) => Promise<void> {
  let calls = 0;
  return async (draw) => {
    const call = ++calls;
    const children = await draw().catch((error: unknown) => [fault(error)]);
    if (call === calls) fill(target, ...children);
  };
}

export interface View {
  root: HTMLElement;
  /** Called whenever the view comes to the front. */
  refresh(): void;
  /** A key that was pressed outside any field. Returns whether it was taken. */
  onKey?(key: string): boolean;
}
