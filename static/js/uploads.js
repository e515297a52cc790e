// Send chosen or dropped files, then go to the page that says what became of them.

import { complain, say } from "./page.js";

const form = document.getElementById("upload");

/** Pairs of a path and a file, for a dropped file or for everything in a dropped folder. */
async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) files.push(...(await filesUnder(child)));
  }
  return files;
}

function send(files) {
  const { mostBytes, mostFiles, tooMuch } = form.dataset;
  const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (bytes > mostBytes || files.length > mostFiles) return say(tooMuch);

  const body = new FormData();
  if (form.elements.encoding) body.append("encoding", form.elements.encoding.value);
  for (const [path, file] of files) body.append("files", file, path);

  // Unlike fetch, XMLHttpRequest reports how much has been sent.
  const request = new XMLHttpRequest();
  const bar = form.querySelector("progress");
  bar.hidden = false;
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    bar.hidden = true;
    if (request.status === 202) location.assign(JSON.parse(request.responseText).report);
    else complain(request);
  };
  request.open("POST", form.action);
  request.setRequestHeader("HX-Request", "true"); // errors then come as JSON
  request.send(body);
}

if (form) {
  const input = form.elements.files;
  input.addEventListener("change", () => {
    send([...input.files].map((file) => [file.name, file]));
    input.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("dragging");
  });
  addEventListener("dragleave", () => form.classList.remove("dragging"));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("dragging");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : [[file.name, file]];
    });
    send((await Promise.all(found)).flat());
  });
}
