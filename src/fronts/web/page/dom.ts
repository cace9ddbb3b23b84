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

/** The focus is never dropped. It goes to what has the same `id` or `name` as before, or else to the pane around. */
export function fill<Parent extends HTMLElement>(parent: Parent, ...children: Child[]): Parent {
  const focused = document.activeElement as HTMLButtonElement;
  const hadFocus = focused !== (parent as HTMLElement) && parent.contains(focused);
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  if (!hadFocus) return parent;
  const isLike = ({ id, name }: HTMLButtonElement): boolean =>
    focused.id ? id === focused.id : Boolean(name) && name === focused.name;
  const next = focused.isConnected
    ? focused
    : [...parent.querySelectorAll<HTMLButtonElement>('[id], [name]')].find(isLike);
  (next ?? parent.closest<HTMLElement>('[tabindex]'))?.focus({ preventScroll: true });
  return parent;
}

/**
 * Buttons that take each other's place share a `name`. The second half of a double click does nothing, because by then
 * the other may be there.
 */
export function button(
  label: string,
  act: () => unknown,
  className: string = '',
  name: string = label,
): HTMLButtonElement {
  const onclick = ({ detail }: MouseEvent): void => void (detail > 1 || act());
  return el('button', { type: 'button', className, name, onclick }, label);
}

export const when = (timestamp: string): HTMLElement =>
  el('time', {}, new Date(timestamp).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }));
export const badge = (text: string, tone: string = text): HTMLElement =>
  el('span', `badge ${tone.replaceAll(' ', '-')}`, text);
export const fault = (error: unknown): HTMLElement =>
  el('p', { className: 'fault', role: 'alert' }, (error as Error).message);

export const note = (tone: string, ...children: Child[]): HTMLElement => el('div', `note ${tone}`, ...children);
export const bullets = (items: string[]): HTMLElement => el('ul', {}, ...items.map((text) => el('li', {}, text)));

export interface View {
  root: HTMLElement;
  /** Called when the view comes to the front, and then every second. */
  refresh(): Promise<unknown>;
  /** A key that was pressed outside any field. Returns whether it was taken. */
  onKey?(key: string): boolean;
  /** It has come to the front. */
  onShow?(): void;
}
