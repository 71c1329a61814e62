import { useEffect, useEffectEvent } from "react";

/** Runs `act` for a key that is pressed while nobody is typing and no dialog is open. */
export function useKey(act: (key: string) => boolean): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const typing =
      event.target instanceof Element &&
      event.target.closest("input:not([type=checkbox]), textarea, select, [contenteditable=true]");
    if (typing || document.querySelector("dialog[open], :popover-open")) return;
    if (act(event.key)) event.preventDefault();
  });
  useEffect(() => {
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  }, []);
}
