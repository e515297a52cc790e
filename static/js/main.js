import "./page.js";
import "./topics.js";
import "./typing.js";
import "./uploads.js";
import "./jobs.js";
import "./keys.js";
import "./live.js";
import "./highlights.js";
