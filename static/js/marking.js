// The results on the page: which one is current, marking it, and undo.

import { watchNote } from "./notes.js";
import { remember, say, sayNext } from "./page.js";
import { afterSaving, save, waiting } from "./saving.js";

const LEAVING_MS = 10000;

export const workspace = document.getElementById("workspace");
const hits = [...document.querySelectorAll(".hit")];
const pips = document.querySelectorAll(".pips i");
const onward = document.querySelector("[data-do=next]");
const oneAtATime = workspace?.dataset.view === "one";
let current = null;
// The marks as the server last gave them.
const confirmed = new Map(hits.map((hit) => [hit, hit.dataset.mark]));
// Where the cursor was at each marking. Undo itself is the server's: this only says where to put the cursor.
const cursorHistory = [];

const idOf = (hit) => JSON.parse(hit.dataset.id);
const hitOf = (id) => hits.find((hit) => idOf(hit) === id);

function draw() {
  if (current && history.state?.current !== idOf(current)) remember({ current: idOf(current) });
  hits.forEach((hit, place) => {
    for (const shown of [hit, pips[place]].filter(Boolean)) {
      shown.dataset.mark = hit.dataset.mark;
      shown.classList.toggle("current", hit === current);
    }
  });
  for (const button of workspace.querySelectorAll("[data-give]")) {
    button.ariaPressed = (button.closest(".hit") ?? current)?.dataset.mark === button.dataset.give;
  }
}

function goTo(hit) {
  current = hit;
  draw();
  (hit ?? onward)?.focus({ preventScroll: true });
  if (oneAtATime) scrollTo(0, 0);
  else hit?.scrollIntoView({ block: "nearest" });
}

/** Show the server's `marks`, under whatever is still on its way there. */
function showMarks(marks = {}) {
  for (const hit of hits) {
    if (Object.hasOwn(marks, idOf(hit))) confirmed.set(hit, marks[idOf(hit)] ?? "");
    hit.dataset.mark = confirmed.get(hit);
  }
  for (const change of waiting()) change.foresee?.();
  draw();
}

/** Always sent, even if the page shows that mark already: another tab may have changed it. */
function mark(targets, given, { onlyUnmarked = false } = {}) {
  if (!targets.length) return;
  const affected = () => targets.filter((hit) => !(onlyUnmarked && hit.dataset.mark));
  const expected = affected();
  const changed = expected.find((hit) => (hit.dataset.mark || null) !== given);
  if (changed) cursorHistory.push(changed);
  const body = {
    marks: Object.fromEntries(targets.map((hit) => [idOf(hit), given])),
    only_unmarked: onlyUnmarked,
    sampled: "sampled" in workspace.dataset,
  };
  save({
    hits: expected,
    request: (session) => ["PATCH", `/api/sessions/${session}/marks`, body],
    foresee: () => affected().forEach((hit) => (hit.dataset.mark = given ?? "")),
    onSaved({ marks }) {
      showMarks(marks);
      if (expected.some((hit) => marks[idOf(hit)] !== given)) say(workspace.dataset.marksKept);
    },
    onRefused: showMarks,
  });
  showMarks();
}

/** The server knows what the last action was. The page goes to the likely result at once, for the next key. */
function undo() {
  if (!workspace.dataset.session && !waiting().length) return say(workspace.dataset.nothingToUndo);
  const likely = cursorHistory.pop();
  if (likely) goTo(likely);
  const stay = () => document.body.dispatchEvent(new Event("saved"));
  save({
    hits: likely ? [likely] : [],
    request: (session) => ["POST", `/sessions/${session}/undo`, {}],
    onSaved({ undone, message, documents, marks, address }) {
      showMarks(marks);
      say(message);
      const shown = hits.find((hit) => Object.hasOwn(marks, idOf(hit)));
      if (shown && shown !== likely && !waiting().length) goTo(shown);
      if (shown || !undone) return;
      afterSaving(() => {
        sayNext(message);
        if (documents.length) sessionStorage.setItem("current", documents[0]);
        address ? location.assign(address) : location.reload();
      });
    },
  });
  afterSaving(stay); // and not on to the next round
  workspace.ariaBusy = !likely; // a key pressed now is meant for a result that is not known yet
}

/** Mark the current result and move on. After the last, one at a time goes straight to the next round. */
export function markCurrent(given) {
  if (!current || workspace.ariaBusy === "true") return;
  mark([current], given);
  const later = hits.slice(hits.indexOf(current) + 1);
  if (!oneAtATime) return goTo(later[0] ?? (onward ? null : current));
  const unmarked = [...later, ...hits].find((hit) => !hit.dataset.mark);
  if (unmarked) return goTo(unmarked);
  onward.click();
}

function move(step) {
  const place = current ? hits.indexOf(current) + step : hits.length - 1;
  goTo(hits[Math.min(Math.max(place, 0), hits.length - 1)] ?? null);
}

export const commands = {
  following: () => move(1),
  previous: () => move(-1),
  undo,
  clear: () => mark([current], null),
  expand: () => current?.classList.toggle("expanded"),
  rest() {
    mark(hits, "irrelevant", { onlyUnmarked: true });
    goTo(null);
  },
  note() {
    const note = current?.querySelector(".note");
    note?.removeAttribute("hidden");
    note?.focus();
  },
};

function onClick(event) {
  const hit = event.target.closest(".hit");
  const { give, do: command } = event.target.closest("button")?.dataset ?? {};
  if (hit) current = hit;
  draw();
  // The second half of a double click would land on the next document, or undo twice.
  if (event.detail > 1 && (give || command === "undo")) return;
  if (give && hit) mark([hit], give);
  else if (give) markCurrent(give);
  else commands[command]?.();
}

if (workspace) {
  const wanted = hitOf(sessionStorage.getItem("current")) ?? hitOf(history.state?.current);
  const returning = history.state?.current !== undefined;
  sessionStorage.removeItem("current");
  current = wanted ?? hits.find((hit) => !hit.dataset.mark) ?? hits[0] ?? null;
  draw();
  // After Back the browser restores its place, which must not leave the keys on a result that is out of sight.
  if (hits.length > 1 && (wanted || returning)) goTo(current);
  for (const hit of hits) watchNote(hit, idOf(hit));
  workspace.addEventListener("click", onClick);
  document.getElementById("next-round")?.addEventListener("submit", () => {
    workspace.ariaBusy = true; // a key pressed now is meant for a document that has not arrived
    setTimeout(() => (workspace.ariaBusy = false), LEAVING_MS);
  });
  workspace.addEventListener("focusin", ({ target }) => {
    current = target.closest(".hit") ?? current;
    draw();
  });
}
