// The keyboard. Keys do nothing in a text field, with a modifier, or while an input method is composing.

import { commands, markCurrent, workspace } from "./marking.js";
import { belongsToInputMethod } from "./typing.js";

const press = (selector) => document.querySelector(selector)?.click();

const ANYWHERE = { "/": () => document.getElementById("query")?.select() };
for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
  ANYWHERE[control.getAttribute("aria-keyshortcuts")] = () => control.click();
}
const IN_RESULTS = {
  j: commands.following,
  k: commands.previous,
  r: () => markCurrent("relevant"),
  h: () => markCurrent("highly_relevant"),
  i: () => markCurrent("irrelevant"),
  s: () => markCurrent("skip"),
  u: commands.undo,
  e: commands.expand,
  t: commands.note,
  x: () => (workspace.dataset.view === "one" ? commands.rest() : press("[data-do=rest]")),
  n: () => press("[data-do=next]"),
  o: () => press(".hit.current h2 a"),
  v: () => press("[data-other-view]"),
  "?": () => document.getElementById("keys").togglePopover(),
};
for (let place = 1; place <= 9; place++) {
  IN_RESULTS[place] = () => press(`[data-because]:nth-child(${place})`);
}

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || !event.key || belongsToInputMethod(event)) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) {
    if (event.key === "Escape") event.target.closest(".hit")?.focus() ?? event.target.blur();
    return;
  }
  const key = event.key.normalize("NFKC").toLowerCase(); // full-width forms and Caps Lock count too
  const action = ANYWHERE[key] ?? (workspace && IN_RESULTS[key]);
  if (!action || (key !== "?" && document.querySelector(":popover-open"))) return;
  event.preventDefault();
  // A key held down may move through the page, but must not mark it.
  if (!event.repeat || "jk".includes(key)) action();
});
