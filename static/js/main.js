import "./page.js";
import "./typing.js";
import "./uploads.js";
import "./keys.js";
