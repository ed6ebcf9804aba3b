/** A page may load the script twice, as when it has the tag beside each of two tables. */
export function define(name: string, element: CustomElementConstructor): void {
  if (!customElements.get(name)) customElements.define(name, element);
}
