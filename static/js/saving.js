// Save marks and notes in the order made. What fails stays in the queue, visibly, and is tried again.

import { say } from "./page.js";

const RETRY_MS = 2000;
const TIMEOUT_MS = 20000;

const workspace = document.getElementById("workspace");
const queue = [];
let onceSaved = null;

/** The server understood, and said no: trying again would not help. */
class Refusal extends Error {}

async function call(method, path, body) {
  const response = await fetch(`/api/sessions${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    keepalive: true, // it still arrives if the page is left meanwhile
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.json();
  if (response.ok) return answer;
  const passing = response.status >= 500 || response.status === 401;
  throw passing ? new Error("", { cause: answer.error }) : new Refusal(answer.error);
}

/** The first mark on a search starts a session, and the page becomes part of it. */
async function startSession({ marks = {} }) {
  const start = JSON.parse(workspace.dataset.start);
  for (const [id, mark] of start.query.trim() ? [] : Object.entries(marks)) {
    (start[mark === "irrelevant" || mark === "skip" ? "irrelevant" : "relevant"] ??= []).push(id);
  }
  const { id } = await call("POST", "", start);
  const joined = (address) => {
    const url = new URL(address);
    url.searchParams.set("session", id);
    return url;
  };
  workspace.dataset.session = id;
  history.replaceState(null, "", joined(location.href));
  workspace.dispatchEvent(new Event("started"));
  for (const link of workspace.querySelectorAll("[data-keeps-session], .pager a")) link.href = joined(link.href);
  for (const input of document.querySelectorAll("input[data-session]")) {
    Object.assign(input, { value: id, disabled: false });
  }
}

function showQueue(failing) {
  for (const hit of workspace.querySelectorAll(".hit")) {
    const waiting = queue.some((change) => change.hits.includes(hit));
    hit.classList.toggle("saving", waiting);
    hit.classList.toggle("unsaved", waiting && failing);
  }
  workspace.classList.toggle("failing", failing);
}

async function drain() {
  while (queue.length) {
    const change = queue[0];
    try {
      if (!workspace.dataset.session) await startSession(change.body);
      const summary = await call("PATCH", `/${workspace.dataset.session}/${change.kind}`, change.body);
      for (const count of document.querySelectorAll("[data-count]")) {
        count.textContent = summary[count.dataset.count].toLocaleString("en");
      }
      if (workspace.matches(".failing")) say("");
    } catch (error) {
      if (!(error instanceof Refusal)) {
        showQueue(true);
        say(`${workspace.dataset.unsaved} ${error.cause ?? ""}`, { lasting: true });
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        continue;
      }
      say(error.message);
      change.onRefused();
      onceSaved = null; // stay, so that the reason can be read
    }
    queue.shift();
    showQueue(false);
  }
  const leave = onceSaved;
  onceSaved = null;
  workspace.ariaBusy = false;
  if (leave) leave();
  else document.body.dispatchEvent(new Event("saved"));
}

/** `kind` is "marks" or "notes". `hits` are the results to show as unsaved meanwhile. */
export function save(kind, body, hits, onRefused = () => {}) {
  queue.push({ kind, body, hits, onRefused });
  showQueue(workspace.matches(".failing"));
  if (queue.length === 1) drain();
}

/** Do this when nothing is left to save. It replaces whatever was waiting. */
export function afterSaving(action) {
  if (!queue.length) return action();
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
addEventListener("beforeunload", (event) => queue.length && event.preventDefault());
