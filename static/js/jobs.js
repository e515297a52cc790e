// A job's progress is polled. While the server is away or has signed the user out, the page says so.

import { complain } from "./page.js";

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, ({ target, detail }) => {
    if (!target.matches(".job")) return;
    if (detail.xhr.status === 401 && "ownPage" in target.dataset) location.reload();
    else complain(detail.xhr);
  });
}
