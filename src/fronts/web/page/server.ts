// The page keeps no state of its own. It asks the server, and draws again when the answer is another.

export const STOPPED =
  'Drift has stopped, so this page is out of date. Run `drift web` again, and open the address that it prints.';

let lastInput = Date.now();
for (const type of ['keydown', 'pointerdown', 'wheel'])
  addEventListener(
    type,
    () => {
      lastInput = Date.now();
    },
    { passive: true },
  );

export async function api<Result>(route: string, query: Record<string, string> = {}, body?: object): Promise<Result> {
  // Without this mark, an open tab would keep the server alive for ever.
  const headers: Record<string, string> = Date.now() - lastInput > 2000 ? { 'x-drift-following': 'yes' } : {};
  const init = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
  const response = await fetch(`/api/${route}?${new URLSearchParams(query)}`, init).catch(() =>
    Promise.reject(new Error(STOPPED)),
  );
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Returns a function that loads, and draws if that is news. An answer that a later call has overtaken is dropped. */
export function following<State>(
  load: () => Promise<State>,
  draw: (state: State) => void,
  onFault: (error: Error) => void,
): () => Promise<void> {
  let [calls, drawn, shown] = [0, 0, ''];
  return async () => {
    const call = ++calls;
    const state = await load().catch((error: Error) => error);
    const key = state instanceof Error ? state.message : JSON.stringify([state]);
    // The banner tells of a server that is gone, and what was drawn last stays readable.
    if (call < drawn || key === STOPPED) return;
    drawn = call;
    if (key === shown) return;
    shown = key;
    if (state instanceof Error) onFault(state);
    else draw(state);
  };
}
