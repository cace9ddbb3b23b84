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

/** The second half of a double click does nothing: by then, another button may stand in this one's place. */
export function button(label: string, act: () => unknown, className: string = ''): HTMLButtonElement {
  const onclick = ({ detail }: MouseEvent): void => void (detail > 1 || act());
  return el('button', { type: 'button', className, onclick }, label);
}

export const badge = (text: string, tone: string = text): HTMLElement =>
  el('span', `badge ${tone.replaceAll(' ', '-')}`, text);
export const fault = (error: unknown): HTMLElement =>
  el('p', { className: 'fault', role: 'alert' }, (error as Error).message);

export const note = (tone: string, ...children: Child[]): HTMLElement => el('div', `note ${tone}`, ...children);
export const bullets = (items: string[]): HTMLElement => el('ul', {}, ...items.map((text) => el('li', {}, text)));

/** Fills `parent`, and gives the focus back to what has the same `id` as before. */
export function redraw(parent: HTMLElement, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
  fill(parent, ...children);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

export interface View {
  root: HTMLElement;
  /** Called when the view comes to the front, and then every second. */
  refresh(): Promise<unknown>;
  /** A key that was pressed outside any field. Returns whether it was taken. */
  onKey?(key: string): boolean;
}
