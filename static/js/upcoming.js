// One at a time: while a record is being read, fetch those that would follow it, for either answer.

import { say } from "./page.js";
import { call, waiting } from "./saving.js";

const RETRY_MS = 2000;
const RELEVANT = ["relevant", "highly_relevant"];

export const idOf = (hit) => JSON.parse(hit.dataset.id);

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.querySelectorAll(".hit")];
}

/**
 * `hits` are the records that have been shown. The `spare` ones serve until the first answer comes.
 * After each answer comes `onFetched`, which is told whether the answer knew of every record and mark.
 */
export function followMarks(workspace, hits, spare, onFetched) {
  let ahead = { after: null, ifRelevant: [], otherwise: spare };
  let fetching = false;
  let outdated = false;
  let retry;

  async function fetchAhead() {
    clearTimeout(retry);
    if (waiting().length) return; // it is asked for again when all is saved
    if (fetching) return void (outdated = true);
    [fetching, outdated] = [true, false];
    const after = hits.at(-1);
    try {
      const query = new URLSearchParams({ after: idOf(after) });
      const answer = await call("GET", `/sessions/${workspace.dataset.session}/upcoming?${query}`);
      ahead = { after, ifRelevant: parsed(answer.if_relevant), otherwise: parsed(answer.otherwise) };
      onFetched(!outdated && !waiting().length);
    } catch (error) {
      if (!workspace.querySelector(".hit.current")) say(error.message ? document.body.dataset.offline : error.cause);
      retry = setTimeout(fetchAhead, RETRY_MS);
    }
    fetching = false;
    if (outdated) fetchAhead();
  }
  document.body.addEventListener("saved", fetchAhead);

  /** The best record that is at hand, given the mark that was made. */
  return function takeNext() {
    const ifRelevant = RELEVANT.includes(ahead.after?.dataset.mark);
    const shown = new Set(hits.map(idOf));
    const hit = (ifRelevant ? ahead.ifRelevant : ahead.otherwise).find((hit) => !shown.has(idOf(hit)));
    return { hit, ifRelevant };
  };
}
