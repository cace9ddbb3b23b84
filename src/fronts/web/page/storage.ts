// What has been typed or chosen outlasts a reload. It is kept for this tab alone, and goes when that is closed.

export class Stored<Value> {
  private readonly key: string;
  private current: Value;

  constructor(key: string, initial: Value) {
    this.key = key;
    this.current = JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? initial;
  }

  get value(): Value {
    return this.current;
  }

  set value(value: Value) {
    this.current = value;
    try {
      sessionStorage.setItem(this.key, JSON.stringify(value ?? null));
    } catch (error) {
      // With the storage full, the value still lasts as long as the page.
      if ((error as Error).name !== 'QuotaExceededError') throw error;
    }
  }
}

/** A field whose text is stored as it is typed. Returns the way to set it. */
export function storedText(key: string, field: HTMLInputElement | HTMLTextAreaElement): (text: string) => void {
  const stored = new Stored(key, '');
  field.value = stored.value;
  field.addEventListener('input', () => {
    stored.value = field.value;
  });
  return (text) => {
    [stored.value, field.value] = [text, text];
  };
}
