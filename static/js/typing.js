// Text fields: safety with input methods, and suggestions under the search box.

let composing = false;
addEventListener("compositionstart", () => (composing = true), true);
addEventListener("compositionend", () => (composing = false), true);
addEventListener("focusout", () => (composing = false), true);

/** Safari ends a composition before the key that ended it arrives, and marks that key only by its code. */
export const belongsToInputMethod = (event) => composing || event.isComposing || event.keyCode === 229;

addEventListener(
  "keydown",
  (event) => {
    // This Enter picks a candidate. It must not also submit the form.
    if (event.key === "Enter" && event.target.matches("input") && belongsToInputMethod(event)) {
      event.preventDefault();
    }
  },
  true,
);

const box = document.getElementById("query");
const list = document.getElementById("suggestions");

function show(open) {
  list.hidden = !open;
  box.ariaExpanded = open;
  choose(null);
}

function choose(option) {
  for (const other of list.children) other.ariaSelected = other === option;
  if (option) box.setAttribute("aria-activedescendant", option.id);
  else box.removeAttribute("aria-activedescendant");
}

function steer(event) {
  if (list.hidden || belongsToInputMethod(event)) return;
  const options = [...list.children];
  const place = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "ArrowDown") choose(options[place + 1]);
  else if (event.key === "ArrowUp") choose(place < 0 ? options.at(-1) : options[place - 1]);
  else if (event.key === "Escape") show(false);
  else {
    if (event.key === "Enter" && place >= 0) box.value = options[place].textContent;
    return;
  }
  event.preventDefault();
}

if (box) {
  const ask = (event) => event.isComposing || box.dispatchEvent(new Event("typed"));
  box.addEventListener("input", ask);
  box.addEventListener("compositionend", ask);
  box.addEventListener("keydown", steer);
  box.addEventListener("blur", () => show(false));
  list.addEventListener("htmx:afterSwap", () => show(list.children.length > 0 && box.matches(":focus")));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (!event.target.matches("li")) return;
    box.value = event.target.textContent;
    box.form.requestSubmit();
  });
}
