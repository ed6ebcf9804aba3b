/** These have a use for quick clicks, or guards of their own. */
const QUICK = "cardtable-table, cardtable-replay, input, select, label";

/**
 * Makes a double click count once. By its second half the first may have been answered, and
 * another row or a whole new screen may lie under the pointer.
 */
export function ignoreSecondClicks(page: HTMLElement): void {
  let first: EventTarget | undefined;
  const onClick = (event: MouseEvent) => {
    const quick = event.composedPath().find((it) => it instanceof Element && it.matches(QUICK));
    // A label passes its click on to its control, which is then a second click on the same thing.
    const same = quick instanceof Node && first instanceof Node && first.contains(quick);
    if (event.detail <= 1) first = quick;
    else if (!same) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  page.addEventListener("click", onClick, { capture: true });
}
