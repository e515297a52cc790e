"""Switch embeddings on and off, from the collection's page and through the API."""

from dataclasses import asdict

from flask import Blueprint
from flask.typing import ResponseReturnValue
from werkzeug import Response

from searchapp import SearchAppError
from searchapp.embeddings.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL
from searchapp.web.context import Body, Json, collection, go, is_api, site
from searchapp.web.i18n import translate
from searchapp.web.jobs import Job

routes = Blueprint("embeddings", __name__)

# Loading any other could run code or fill the disk, so that is left to whoever has the terminal.
_MODELS = {"english": ENGLISH_MODEL, "multilingual": MULTILINGUAL_MODEL}


def _start(choice: str) -> Job:
    if choice and choice not in _MODELS:
        raise SearchAppError(
            "The model is “english” or “multilingual”. `searchapp embed --model` takes others."
        )
    embed, model = site.collection.embed, _MODELS.get(choice)
    return site.jobs.embedding() or site.jobs.start("embedding", lambda bar: embed(model, progress=bar))


@routes.post("/embedding", defaults={"choice": ""})
@routes.post("/embedding/multilingual", defaults={"choice": "multilingual"})
def embed(choice: str) -> Response:
    return go("jobs.show", job_id=_start(choice).id)


@routes.get("/api/embedding")
def status() -> Json:
    # The job first: if it ends meanwhile, the status is still as new as the job says.
    job, last = site.jobs.embedding(), site.jobs.latest("embedding")
    state = collection.semantic.status()
    return asdict(state) | {
        "notes": [translate(note) for note in state.notes],
        "running": job and {name: getattr(job, name) for name in ("stage", "done", "total", "seconds_left")},
        "problem": translate(last.problem) if last and last.problem else None,
    }


@routes.post("/api/embedding")
def start_by_api() -> tuple[Json, int]:
    collection.semantic.status()  # where there can be no embedding, this refuses before a job is started
    _start(Body().text("model", ""))
    return status(), 202


@routes.post("/api/embedding/stop")
@routes.post("/embedding/stop")
def stop() -> ResponseReturnValue:
    if job := site.jobs.embedding():
        job.stopping = True
    return (status(), 202) if is_api() else ("", 204)


@routes.delete("/api/embedding")
@routes.post("/embedding/off")
def switch_off() -> ResponseReturnValue:
    collection.semantic.stop_using()
    if collection.categories.report():  # it was trained on the vectors
        site.jobs.start("training", site.collection.categories.catch_up)
    return status() if is_api() else go("collection.overview", _anchor="meaning")
