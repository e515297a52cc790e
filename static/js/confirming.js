// Confirm the least certain, one card at a time. The next is at hand, so no answer waits for the server.

import { say } from "./page.js";
import { call } from "./saving.js";

const POLL_MS = 700;

const sheet = document.getElementById("confirming");
const cards = document.getElementById("cards"); // only the first is shown
const typed = sheet.querySelector(".others form");
const passed = []; // answered or skipped, the latest last
let saved = Promise.resolve();
let unsaved = 0;
let timer;
let fetching = false;

/** Replace the cards that wait with what the latest classifier doubts. The one being read stays. */
async function refresh() {
  if (fetching) return refreshSoon();
  fetching = true;
  try {
    const skipped = Math.min(passed.filter((card) => !card.dataset.answered).length, 1000);
    const response = await fetch(`${sheet.dataset.cards}?skipped=${skipped}`, { headers: { "HX-Request": "true" } });
    if (!response.ok) return say((await response.json()).error);
    const [standing, ...fresh] = new DOMParser().parseFromString(await response.text(), "text/html").body.children;
    const learning = "learning" in standing.dataset;
    const [current, ...waiting] = cards.children;
    const seen = new Set([current, ...passed].map((card) => card?.dataset.id));
    document.getElementById("standing").replaceWith(standing);
    if (fresh.length || !learning) for (const card of waiting) card.remove();
    cards.append(...fresh.filter((card) => !seen.has(card.dataset.id)));
    if (learning) refreshSoon();
  } catch {
    say(document.body.dataset.offline);
  } finally {
    fetching = false;
  }
}

function refreshSoon() {
  timer ??= setTimeout(() => {
    timer = null;
    refresh();
  }, POLL_MS);
}

/** In the order given. What fails is put back as it was, with the reason. */
function send(method, card, body, putBack) {
  unsaved += 1;
  saved = saved
    .then(() => call(method, `/api/classifier/answers/${card.dataset.id.replaceAll("/", "%2F")}`, body))
    .catch((error) => {
      putBack();
      say(`${sheet.dataset.unsaved} ${error.cause ?? error.message}`);
    })
    .finally(() => {
      unsaved -= 1;
      refreshSoon();
    });
}

function pass(card, answered) {
  card.dataset.answered = answered ? "true" : "";
  card.remove();
  passed.push(card);
}

function bringBack(card) {
  if (passed.includes(card)) passed.splice(passed.indexOf(card), 1);
  cards.prepend(card);
}

function answer(card, label) {
  pass(card, true);
  send("PUT", card, { label }, () => bringBack(card));
}

const ON_A_CARD = {
  accept: (card) => answer(card, card.dataset.label),
  reject: (card) => answer(card, null),
  choose: (card, label) => answer(card, label),
  type: () => (typed.label.value ? typed.requestSubmit() : typed.label.focus()),
  skip(card) {
    pass(card, false);
    refreshSoon();
  },
};

function undo() {
  const card = passed.at(-1);
  if (!card) return;
  bringBack(card);
  if (card.dataset.answered) send("DELETE", card, undefined, () => pass(card, true));
}

sheet.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (button?.dataset.do === "undo") undo();
  else if (button && cards.firstElementChild) ON_A_CARD[button.dataset.do](cards.firstElementChild, button.value);
});

typed.addEventListener("submit", (event) => {
  event.preventDefault();
  const label = typed.label.value.trim();
  if (!label || !cards.firstElementChild) return;
  answer(cards.firstElementChild, label);
  if (![...typed.label.list.options].some(({ value }) => value === label)) typed.label.list.append(new Option("", label));
  typed.reset();
  typed.label.blur();
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

refresh();
