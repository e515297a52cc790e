// The results on the page: which one is current, marking it, notes and undo.

import { say } from "./page.js";
import { afterSaving, save } from "./saving.js";

const UNDO_DEPTH = 200;
const LEAVING_MS = 10000;
const NOTE_DELAY_MS = 600;

export const workspace = document.getElementById("workspace");
const hits = [...document.querySelectorAll(".hit")];
const pips = document.querySelectorAll(".pips i");
const onward = document.querySelector("[data-do=next]");
const oneAtATime = workspace?.dataset.view === "one";
let current = null;

const idOf = (hit) => JSON.parse(hit.dataset.id);
const hitOf = (id) => hits.find((hit) => idOf(hit) === id);

function draw() {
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

// Undo belongs to the tab, not to the session, so that nobody takes back another person's mark.
// Each step has the page that it was made on, and the marks that it replaced.
const steps = () => JSON.parse(sessionStorage.getItem(`undo ${workspace.dataset.session}`) ?? "[]");
const keep = (all) =>
  sessionStorage.setItem(`undo ${workspace.dataset.session}`, JSON.stringify(all.slice(-UNDO_DEPTH)));

if (workspace) {
  // Steps made before the session existed move into it.
  sessionStorage.removeItem("undo ");
  workspace.addEventListener("started", () => {
    keep(JSON.parse(sessionStorage.getItem("undo ") ?? "[]").map((step) => ({ ...step, page: location.href })));
  });
}

/** `marks` are pairs of an id and a mark or null. */
function apply(marks, onRefused) {
  const shown = marks.map(([id, mark]) => [hitOf(id), mark]).filter(([hit]) => hit);
  const before = shown.map(([hit]) => hit.dataset.mark);
  for (const [hit, mark] of shown) hit.dataset.mark = mark ?? "";
  draw();
  const body = { marks: Object.fromEntries(marks), sampled: "sampled" in workspace.dataset };
  body.sampled &&= shown.length === marks.length;
  save("marks", body, shown.map(([hit]) => hit), () => {
    shown.forEach(([hit], place) => (hit.dataset.mark = before[place]));
    draw();
    onRefused?.();
  });
}

function mark(targets, given) {
  const changed = targets.filter((hit) => (hit.dataset.mark || null) !== given);
  if (!changed.length) return;
  const step = { page: location.href, marks: changed.map((hit) => [idOf(hit), hit.dataset.mark || null]) };
  keep([...steps(), step]);
  const forget = () => keep(steps().filter((other) => JSON.stringify(other.marks) !== JSON.stringify(step.marks)));
  apply(changed.map((hit) => [idOf(hit), given]), forget);
}

function undo() {
  const all = steps();
  const step = all.pop();
  if (!step) return say(workspace.dataset.nothingToUndo);
  keep(all);
  apply(step.marks);
  const [[id]] = step.marks;
  if (hitOf(id)) {
    afterSaving(() => document.body.dispatchEvent(new Event("saved"))); // and not on to the next round
    goTo(hitOf(id));
  } else {
    sessionStorage.setItem("current", id);
    afterSaving(() => location.assign(step.page));
  }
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
    mark(hits.filter((hit) => !hit.dataset.mark), "irrelevant");
    goTo(null);
  },
  note() {
    const note = current?.querySelector(".note");
    note?.removeAttribute("hidden");
    note?.focus();
  },
};

function watchNote(hit) {
  const note = hit.querySelector(".note");
  let saved = note.value;
  let timer;
  const flush = () => {
    clearTimeout(timer);
    if (note.value !== saved) save("notes", { id: idOf(hit), note: (saved = note.value) }, [hit]);
  };
  note.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(flush, NOTE_DELAY_MS);
  });
  note.addEventListener("blur", flush);
  addEventListener("beforeunload", flush, true);
}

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
  const wanted = hitOf(sessionStorage.getItem("current"));
  sessionStorage.removeItem("current");
  current = wanted ?? hits.find((hit) => !hit.dataset.mark) ?? hits[0] ?? null;
  draw();
  if (wanted) goTo(wanted);
  hits.forEach(watchNote);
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
