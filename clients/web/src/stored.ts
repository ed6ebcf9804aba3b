/** One string in the browser's storage. Where that is blocked, it lasts as long as the page. */
export function stored(area: "localStorage" | "sessionStorage", key: string) {
  let inMemory = "";
  return {
    get(): string {
      try {
        return window[area].getItem(key) ?? inMemory;
      } catch {
        return inMemory;
      }
    },
    set(value: string): void {
      try {
        window[area].setItem(key, value);
      } catch {
        inMemory = value;
      }
    },
  };
}
