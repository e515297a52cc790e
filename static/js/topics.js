// The picture of the topics, and their checkboxes.

// The page's security policy allows no style attributes.
for (const part of document.querySelectorAll(".treemap [data-size]")) part.style.flexGrow = part.dataset.size;

// A topic includes its subtopics, so ticking either unticks the other, before the form submits itself.
const includes = (topic, other) => other.value.startsWith(`${topic.value}.`);
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[name=topic]:checked")) return;
  for (const box of target.form.querySelectorAll("[name=topic]")) {
    if (includes(box, target) || includes(target, box)) box.checked = false;
  }
}, { capture: true });
