// What every page does: notices, forms that submit themselves, and keeping the user's place.

const toast = document.getElementById("toast");
let toastTimer;

/** Show a short notice, or with no text take it away. A lasting one stays until then. */
export function say(text, { lasting = false } = {}) {
  clearTimeout(toastTimer);
  toast.textContent = text;
  if (!lasting) toastTimer = setTimeout(() => (toast.textContent = ""), 6000);
}

/** Show a notice on the page that this tab opens next. */
export const sayNext = (text) => sessionStorage.setItem("notice", text);
if (sessionStorage.getItem("notice")) say(sessionStorage.getItem("notice"));
sessionStorage.removeItem("notice");

/** Keep something with this entry of the browser's history, for Back and reload. */
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

/** The server's own words for a failed XMLHttpRequest. */
export function complain(request) {
  try {
    say(JSON.parse(request.responseText).error);
  } catch {
    say(document.body.dataset.offline);
  }
}

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, (event) => {
    if (event.detail.requestConfig.verb !== "get") complain(event.detail.xhr);
  });
}

// A page that the browser kept whole for Back would show the marks as they were then.
addEventListener("pageshow", (event) => event.persisted && location.reload());

document.addEventListener("change", ({ target }) => {
  if (!target.form?.matches("[data-submits-itself]")) return;
  if (target.matches(":focus-visible")) sessionStorage.setItem("focus", target.id);
  target.form.requestSubmit();
});
document.getElementById(sessionStorage.getItem("focus"))?.focus();
sessionStorage.removeItem("focus");

// The Clipboard API is missing on a shared server without HTTPS.
function copy(element, notice) {
  getSelection().selectAllChildren(element);
  if (document.execCommand("copy")) say(notice);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-print]")) print();
  if (target.dataset.copy) copy(document.getElementById(target.dataset.copy), target.dataset.copied);
  document.getElementById(target.closest("[data-untick]")?.dataset.untick)?.click();
});

// A double click must not copy a session, or start one, twice.
let lastPost = -Infinity;
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - lastPost < 3000) event.preventDefault();
  else lastPost = event.timeStamp;
});

// The clusters are drawn again after marks. What is open stays open, and typing is not interrupted.
let opened = [];
let focused;
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "clusters") return;
  opened = [...detail.target.querySelectorAll("details[open]")].map(({ id }) => id);
  focused = detail.target.querySelector(":focus")?.id;
  const typing = detail.target.querySelector("input:focus, select:focus");
  if (typing && detail.requestConfig.verb === "get") detail.shouldSwap = false;
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "clusters") return;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  document.getElementById(focused)?.focus({ preventScroll: true });
});
