// Go from one highlighted word of a full text to the next.

const panel = document.getElementById("highlights");
const highlights = [...document.querySelectorAll(".paper :is(.highlight, mark)")];
let current;

const top = (highlight) => highlight.getBoundingClientRect().top;

/** From the last one that was visited, unless the reader has scrolled away from it. */
function following(step) {
  if (current && top(current) >= 0 && top(current) < innerHeight) return highlights.indexOf(current) + step;
  const firstInSight = highlights.findIndex((highlight) => top(highlight) >= 0);
  return (firstInSight < 0 ? highlights.length : firstInSight) + Math.min(step, 0);
}

if (panel && highlights.length) {
  const count = panel.querySelector("output");
  panel.hidden = false;
  count.value = highlights.length;
  panel.addEventListener("click", ({ target }) => {
    const step = Number(target.closest("[data-step]")?.dataset.step);
    if (!step) return;
    const next = highlights.at(following(step) % highlights.length);
    current?.classList.remove("visited");
    (current = next).classList.add("visited");
    current.scrollIntoView({ block: "center" });
    count.value = `${highlights.indexOf(current) + 1} / ${highlights.length}`;
  });
}
