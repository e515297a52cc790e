// The results on the page: which one is current, marking it, and undo.

import { refresh } from "./live.js";
import { watchNote } from "./notes.js";
import { remember, say, sayNext } from "./page.js";
import { afterSaving, save, waiting } from "./saving.js";
import { followMarks, idOf } from "./upcoming.js";

const LEAVING_MS = 10000;

export const workspace = document.getElementById("workspace");
const hits = [...document.querySelectorAll(".hit")];
const pips = document.querySelector(".pips");
const onward = document.querySelector("[data-do=next]");
const oneAtATime = workspace?.dataset.view === "one";
let current = null;
// Set in the latest round, one at a time, where `hits` grows by one record after another.
let takeNext = null;
let furthestRound = Number(workspace?.dataset.round);
const menuOf = (hit) => hit.querySelector("select.reason");
const decisionOf = (hit) => ({ mark: hit.dataset.mark, reason: menuOf(hit)?.value ?? "" });
// The marks and reasons as the server last gave them.
const confirmed = new Map(hits.map((hit) => [hit, decisionOf(hit)]));
// Where the cursor was at each marking. Undo itself is the server's: this only says where to put the cursor.
const cursorHistory = [];

const hitOf = (id) => hits.find((hit) => idOf(hit) === id);

function draw() {
  if (current && history.state?.current !== idOf(current)) remember({ current: idOf(current) });
  for (const hit of hits) hit.classList.toggle("current", hit === current);
  const round = hits.filter((hit) => hit.dataset.round === (current ?? hits.at(-1)).dataset.round);
  [...(pips?.children ?? [])].forEach((pip, place) => {
    pip.dataset.mark = round[place]?.dataset.mark ?? "";
    pip.classList.toggle("current", round[place] === current);
  });
  for (const button of workspace.querySelectorAll("[data-give]")) {
    button.ariaPressed = (button.closest(".hit") ?? current)?.dataset.mark === button.dataset.give;
  }
}

function goTo(hit) {
  current = hit;
  draw();
  if (takeNext && hit) showAddress(hit.dataset.round);
  (hit ?? (takeNext ? null : onward))?.focus({ preventScroll: true });
  if (oneAtATime) scrollTo(0, 0);
  else hit?.scrollIntoView({ block: "nearest" });
}

/** The address stays with the round of the record that is being read, for Back and reload. */
function showAddress(round) {
  if (round === workspace.dataset.round) return;
  const address = new URL(location.href);
  address.searchParams.set("round", (workspace.dataset.round = round));
  history[round > furthestRound ? "pushState" : "replaceState"](history.state, "", address);
  furthestRound = Math.max(furthestRound, round);
  refresh();
}

/** An exclusion that is given no `reason` keeps the one that it has. */
function showDecision(hit, { mark, reason = decisionOf(hit).reason }) {
  hit.dataset.mark = mark ?? "";
  const [menu, shown] = [menuOf(hit), mark === "irrelevant" ? reason : ""];
  if (!menu || menu.value === shown) return;
  if (![...menu.options].some(({ value }) => value === shown)) menu.add(new Option(shown));
  menu.value = shown;
}

/** Show the server's `marks` and `reasons`, under whatever is still on its way there. */
function showMarks({ marks = {}, reasons = {} } = {}) {
  for (const hit of hits) {
    const id = idOf(hit);
    if (Object.hasOwn(marks, id)) confirmed.set(hit, { mark: marks[id], reason: Object.hasOwn(reasons, id) ? reasons[id] : "" });
    showDecision(hit, confirmed.get(hit));
  }
  for (const change of waiting()) change.foresee?.();
  draw();
}

/** Always sent, even if the page shows that mark already: another tab may have changed it. */
function mark(targets, given, { reason, onlyUnmarked = false } = {}) {
  if (!targets.length) return;
  const affected = () => targets.filter((hit) => !(onlyUnmarked && hit.dataset.mark));
  const expected = affected();
  const changed = expected.find((hit) => {
    return (hit.dataset.mark || null) !== given || (reason !== undefined && reason !== confirmed.get(hit).reason);
  });
  if (changed) cursorHistory.push(changed);
  const body = {
    marks: Object.fromEntries(targets.map((hit) => [idOf(hit), given])),
    reason,
    only_unmarked: onlyUnmarked,
    sampled: "sampled" in workspace.dataset,
  };
  save({
    hits: expected,
    request: (session) => ["PATCH", `/api/sessions/${session}/marks`, body],
    foresee: () => affected().forEach((hit) => showDecision(hit, { mark: given, reason })),
    onSaved({ marks, reasons }) {
      showMarks({ marks, reasons });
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
  if (likely?.isConnected) goTo(likely);
  const stay = () => document.body.dispatchEvent(new Event("saved"));
  save({
    hits: likely ? [likely] : [],
    request: (session) => ["POST", `/sessions/${session}/undo`, {}],
    onSaved({ undone, message, documents, marks, reasons, address }) {
      showMarks({ marks, reasons });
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
  workspace.ariaBusy = !likely?.isConnected; // a key pressed now is meant for a result that is not known yet
}

/** Tell the server that a record is on the screen. It answers with the round that the record belongs to. */
function reportShown(hit, ifRelevant = false) {
  const body = { id: idOf(hit), if_relevant: ifRelevant };
  save({
    hits: [],
    request: (session) => ["POST", `/sessions/${session}/shown`, body],
    onSaved({ round, marks, reasons }) {
      if (marks[idOf(hit)] && !confirmed.get(hit).mark) say(workspace.dataset.markedElsewhere);
      for (const later of hits.slice(hits.indexOf(hit))) later.dataset.round = round;
      onward.form.elements.after.value = round;
      if (current) showAddress(current.dataset.round);
      while (hits[0].dataset.round < round - 1 && hits[0] !== current) forget(hits.shift());
      showMarks({ marks, reasons });
    },
  });
}

function forget(hit) {
  confirmed.delete(hit);
  hit.remove();
}

/** Until a record is at hand there is no current one, so that no key marks what nobody has seen. */
function showNext() {
  const { hit, ifRelevant } = takeNext();
  if (hit) {
    hit.dataset.round = hits.at(-1).dataset.round;
    hits.at(-1).after(hit);
    hits.push(hit);
    confirmed.set(hit, decisionOf(hit));
    watchNote(hit, idOf(hit));
    reportShown(hit, ifRelevant);
    for (const notice of document.querySelectorAll(".flashed")) notice.remove(); // as a new page would
  }
  goTo(hit ?? null);
}

/** From here on each record is ranked anew. Those of the round that nobody has come to are only spares. */
function startFollowing(isResuming) {
  const reached = hits.findLastIndex((hit) => hit === current || hit.dataset.mark) + 1;
  const spare = hits.splice(Math.max(reached, workspace.dataset.seen));
  spare.forEach(forget);
  for (const hit of hits) hit.dataset.round = workspace.dataset.round;
  takeNext = followMarks(workspace, hits, spare, (isLatest) => {
    if (current) return;
    showNext();
    if (!current && isLatest) onward.click(); // nothing is left but what was passed over
  });
  reportShown(hits.at(-1));
  if (isResuming && current.dataset.mark) goTo(null);
  addEventListener("popstate", () => {
    if (new URL(location.href).searchParams.get("round") !== workspace.dataset.round) location.reload();
  });
}

/** One at a time. An earlier round is only being corrected, and is not left. */
function moveOn() {
  const later = hits.slice(hits.indexOf(current) + 1);
  const unmarked = later.find((hit) => !hit.dataset.mark);
  if (!takeNext) goTo(unmarked ?? later[0] ?? current);
  else if (unmarked) goTo(unmarked);
  else showNext();
}

/** Mark the current result and move on. */
export function markCurrent(given, reason) {
  if (!current || workspace.ariaBusy === "true") return;
  mark([current], given, { reason });
  if (oneAtATime) moveOn();
  else goTo(hits[hits.indexOf(current) + 1] ?? (onward ? null : current));
}

function move(step) {
  if (takeNext && step > 0 && (!current || current === hits.at(-1))) return showNext();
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
    if (oneAtATime && !current) return;
    mark(hits, "irrelevant", { onlyUnmarked: true });
    if (oneAtATime) moveOn();
    else goTo(null);
  },
  note() {
    const note = current?.querySelector(".note");
    note?.removeAttribute("hidden");
    note?.focus();
  },
};

function onClick(event) {
  const hit = event.target.closest(".hit");
  const { give, because, do: command } = event.target.closest("button")?.dataset ?? {};
  if (hit) current = hit;
  draw();
  // The second half of a double click would land on the next document, or undo twice.
  if (event.detail > 1 && (give || because || command === "undo")) return;
  if (give && hit) mark([hit], give);
  else if (give) markCurrent(give);
  else if (because) markCurrent("irrelevant", because);
  else commands[command]?.();
}

/** The menu's first line takes a reason away, and leaves the mark. */
function onReasonChosen({ target }) {
  if (!target.matches("select.reason")) return;
  const [hit, reason] = [target.closest(".hit"), target.value];
  hit.focus({ preventScroll: true }); // keys do nothing in a menu
  if (oneAtATime && reason) markCurrent("irrelevant", reason);
  else mark([hit], "irrelevant", { reason });
}

if (workspace) {
  const wanted = hitOf(sessionStorage.getItem("current")) ?? hitOf(history.state?.current);
  const returning = history.state?.current !== undefined;
  sessionStorage.removeItem("current");
  current = wanted ?? hits.find((hit) => !hit.dataset.mark) ?? hits[0] ?? null;
  if (oneAtATime && "seen" in workspace.dataset) startFollowing(!wanted);
  draw();
  // After Back the browser restores its place, which must not leave the keys on a result that is out of sight.
  if (current && hits.length > 1 && (wanted || returning)) goTo(current);
  for (const hit of hits) watchNote(hit, idOf(hit));
  workspace.addEventListener("click", onClick);
  workspace.addEventListener("change", onReasonChosen);
  document.getElementById("next-round")?.addEventListener("submit", () => {
    workspace.ariaBusy = true; // a key pressed now is meant for a document that has not arrived
    setTimeout(() => (workspace.ariaBusy = false), LEAVING_MS);
  });
  workspace.addEventListener("focusin", ({ target }) => {
    current = target.closest(".hit") ?? current;
    draw();
  });
}
