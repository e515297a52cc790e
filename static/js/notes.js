// Notes, saved as they are typed. Each save says which text it was written over, so that none is replaced unseen.

import { say } from "./page.js";
import { save } from "./saving.js";

const DELAY_MS = 600;

export function watchNote(hit, id) {
  const note = hit.querySelector(".note");
  let seen = note.defaultValue;
  let saving = false;
  let queued = seen;
  let timer;

  function flush() {
    clearTimeout(timer);
    if (note.value === queued) return;
    queued = note.value;
    if (saving) return; // the save that is waiting will take the text as it is then
    saving = true;
    let sent;
    save({
      hits: [hit],
      request(session) {
        saving = false;
        sent = queued = note.value;
        return ["PATCH", `/api/sessions/${session}/notes`, { id, note: sent, seen }];
      },
      onSaved(answer) {
        hit.classList.remove("refused");
        if (answer.note !== sent) say(hit.closest("#workspace").dataset.notesKept);
        // Typing that has gone on meanwhile was written over what was sent, and is put together in its turn.
        if (note.value !== sent) return void (seen = sent);
        if (answer.note !== sent) note.value = answer.note;
        seen = queued = note.value;
      },
      onRefused() {
        saving = false;
        queued = seen;
        hit.classList.add("refused");
      },
    });
  }

  note.addEventListener("input", (event) => {
    clearTimeout(timer);
    if (note.value === seen) hit.classList.remove("refused", "unsaved");
    if (!event.isComposing) timer = setTimeout(flush, DELAY_MS);
  });
  note.addEventListener("compositionend", () => (timer = setTimeout(flush, DELAY_MS)));
  note.addEventListener("blur", flush);
  document.addEventListener("visibilitychange", flush); // phones close pages without any other warning
  addEventListener("beforeunload", flush, true);
}
