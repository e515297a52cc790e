"""The JSON calls for topics, and for a search's results in groups."""

from dataclasses import asdict

from flask import Blueprint, request

from searchapp.checks import MAX_PAGE
from searchapp.web.api.collection import requested_filters
from searchapp.web.context import Body, Json, collection, whole_number

routes = Blueprint("topics_api", __name__, url_prefix="/api")


@routes.get("/topics")
def list_topics() -> Json:
    return {"topics": collection.topics()}


@routes.get("/topics/<topic_id>")
def topic(topic_id: str) -> Json:
    return asdict(collection.topic(topic_id))


@routes.put("/topics/<topic_id>/label")
def rename(topic_id: str) -> Json:
    return asdict(collection.rename_topic(topic_id, Body().text("label")))


@routes.get("/search/groups")
def search_groups() -> Json:
    limit, offset = whole_number("limit", 3, 0, MAX_PAGE), whole_number("offset", 0, 0)
    query, filters = request.args.get("q", ""), requested_filters()
    return {"groups": collection.search_groups(query, limit, offset=offset, filters=filters)}
