// Counts and names follow every change. The page is fetched again, and its `data-live` parts are replaced.

import { waiting } from "./saving.js";

const DELAY_MS = 250;

let timer;
let fetching;

function replace(part, fresh) {
  const [folds, freshFolds] = [part, fresh].map((root) => [root, ...root.querySelectorAll("details")]);
  folds.forEach((fold, place) => freshFolds[place]?.toggleAttribute("open", fold.hasAttribute("open")));
  if (part.isEqualNode(fresh) || part.matches(":focus-within")) return;
  part.replaceWith(fresh);
  htmx.process(fresh);
}

async function fetchAgain() {
  fetching = new AbortController();
  const response = await fetch(location.href, { headers: { "HX-Request": "true" }, signal: fetching.signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || waiting().length) return;
  document.title = page.title;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) replace(part, fresh);
  }
}

export function refresh() {
  clearTimeout(timer);
  fetching?.abort();
  // If it fails, the page stays as it is until the next change.
  timer = setTimeout(() => fetchAgain().catch(() => {}), DELAY_MS);
}

if (document.querySelector("[data-live]")) document.body.addEventListener("saved", refresh);

// Steering is a change like a mark, and so may be whatever was done in another tab.
const changed = () => document.body.dispatchEvent(new Event("saved"));
document.addEventListener("htmx:beforeSwap", ({ detail }) => detail.requestConfig.verb === "post" && changed());
document.addEventListener("visibilitychange", () => document.hidden || changed());
