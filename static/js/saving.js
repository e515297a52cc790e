// Save marks and notes in the order made. What fails stays in the queue, visibly, and is tried again.

import { remember, say } from "./page.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;
const KEEPALIVE_LENGTH = 10000; // browsers refuse to keep more than 64 KB alive

const workspace = document.getElementById("workspace");
const queue = [];
let draining = false;
let onceSaved = null;

/** The server understood, and said no: trying again would not help. */
class Refusal extends Error {}

/** A request that is sent again has the same `key`, so that the server carries it out once. */
export async function call(method, path, body, key = "") {
  const text = JSON.stringify(body);
  const response = await fetch(path, {
    method,
    // With HX-Request, errors come as JSON from any address.
    headers: { "Content-Type": "application/json", "HX-Request": "true", "Idempotency-Key": key },
    body: text,
    keepalive: text?.length < KEEPALIVE_LENGTH, // it still arrives if the page is left meanwhile
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.json();
  if (response.ok) return answer;
  const passing = response.status >= 500 || response.status === 401;
  throw passing ? new Error("", { cause: answer.error }) : new Refusal(answer.error);
}

const start = JSON.parse(workspace?.dataset.start ?? "null");

function joined(address, id) {
  const url = new URL(address);
  url.searchParams.set("session", id);
  return url;
}

// A search has one session. The server finds it by when the search was first shown, which Back must not move.
if (start && !workspace.dataset.session) {
  const returning = history.state?.since;
  start.since = returning ?? start.since;
  remember({ since: start.since });
  for (const input of workspace.querySelectorAll("input[name=since]")) input.value = start.since;
  if (returning) {
    let leaving = false; // a reload would cancel that
    addEventListener("beforeunload", () => (leaving = true));
    call("GET", `/begun?${new URLSearchParams({ q: start.query, since: start.since })}`).then(({ id }) => {
      if (id && !onceSaved && !leaving) afterSaving(() => reloadAt(joined(location.href, id)));
    }, console.warn);
  }
}

function reloadAt(address) {
  history.replaceState(history.state, "", address);
  location.reload();
}

/** The first mark or note on a search starts a session, and the page becomes part of it. */
async function startSession([hit]) {
  const name = hit?.querySelector("h1, h2").textContent.trim().slice(0, 200);
  const { id } = await call("POST", "/api/sessions", { ...start, name });
  workspace.dataset.session = id;
  history.replaceState(history.state, "", joined(location.href, id));
  for (const link of workspace.querySelectorAll("[data-keeps-session], .pager a")) link.href = joined(link.href, id);
  for (const input of document.querySelectorAll("input[data-session]")) {
    Object.assign(input, { value: id, disabled: false });
  }
}

function showQueue(failing) {
  for (const hit of workspace.querySelectorAll(".hit")) {
    const pending = queue.some((change) => change.hits.includes(hit));
    hit.classList.toggle("saving", pending);
    hit.classList.toggle("unsaved", (pending && failing) || hit.matches(".refused"));
  }
  workspace.classList.toggle("failing", failing);
}

function showCounts(summary) {
  for (const count of document.querySelectorAll("[data-count]")) {
    count.textContent = summary[count.dataset.count].toLocaleString("en");
  }
}

async function drain() {
  draining = true;
  while (queue.length) {
    const change = queue[0];
    let answer;
    try {
      if (!workspace.dataset.session) await startSession(change.hits);
      const [method, path, body] = (change.sent ??= change.request(workspace.dataset.session));
      answer = await call(method, path, body, change.key);
      if (workspace.matches(".failing")) say("");
    } catch (error) {
      if (!(error instanceof Refusal)) {
        showQueue(true);
        say(`${workspace.dataset.unsaved} ${error.cause ?? ""}`, { lasting: true });
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        continue;
      }
      say(error.message);
      onceSaved = null; // stay, so that the reason can be read
    }
    queue.shift();
    if (answer) showCounts(answer);
    if (answer) change.onSaved(answer);
    else change.onRefused?.();
    showQueue(false);
  }
  draining = false;
  const leave = onceSaved;
  onceSaved = null;
  workspace.ariaBusy = false;
  if (leave) leave();
  else document.body.dispatchEvent(new Event("saved"));
}

/**
 * When its turn comes, `request` gives the method, path and body for a session's id. `hits` are the results to
 * show as unsaved meanwhile. Then comes `onSaved` with the server's answer, or `onRefused`.
 */
export function save(change) {
  queue.push({ ...change, key: crypto.getRandomValues(new Uint32Array(3)).join("-") });
  showQueue(workspace.matches(".failing"));
  if (!draining) drain();
}

/** The changes that the server has yet to answer. */
export const waiting = () => [...queue];

/** Do this when nothing is left to save. It replaces whatever was waiting. */
export function afterSaving(action) {
  if (!draining) return action();
  onceSaved = action;
  workspace.ariaBusy = true;
}

// Links and forms wait for the queue: the next round must know every mark.
addEventListener(
  "submit",
  (event) => {
    if (!queue.length) return;
    event.preventDefault();
    event.stopPropagation();
    afterSaving(() => event.target.requestSubmit(event.submitter));
  },
  true,
);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || !queue.length || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  afterSaving(() => link.click());
});
addEventListener("beforeunload", (event) => {
  if (queue.length || document.querySelector(".refused")) event.preventDefault();
});
