import json
from dataclasses import asdict
from math import dist

import numpy as np
import pytest

from searchapp.review.progress import Ellipse, project


def everything(review):
    """Every answer, which must be JSON with no NaN."""
    names = ("stopping", "map", "timeline", "recall_curve", "new_since_import", "report")
    answers = {name: asdict(getattr(review, name)()) for name in names}
    answers["clusters"] = [asdict(progress) for progress in review.cluster_progress()]
    return json.loads(json.dumps(answers, allow_nan=False))


@pytest.mark.parametrize(("documents", "marks"), [(0, 0), (1, 0), (1, 1), (60, 0), (60, 1), (2100, 2000)])
def test_identical_documents_with_any_number_of_marks(collection, start, documents, marks):
    collection.add({"id": str(n), "text": "the same virus"} for n in range(documents))
    user = start(collection)
    assert not everything(user.review)["stopping"]["can_stop"]
    user.session.mark_many({str(n): "irrelevant" if n % 10 else "relevant" for n in range(marks)})
    shown = len(user.session.next_round().hits)
    answers = everything(user.review)
    assert len(answers["map"]["points"]) == marks + shown
    assert all(0 <= point[axis] <= 1 for point in answers["map"]["points"] for axis in "xy")
    assert answers["recall_curve"]["points"][-1] == [marks, (marks + 9) // 10]
    assert answers["report"]["prisma"]["unread"] == documents - marks


def test_marks_on_deleted_documents_are_passed_over(user):
    user.read(10, 10)
    user.collection.delete(list(user.session.marks))
    answers = everything(user.review)
    assert (answers["map"]["points"], answers["timeline"]["strands"]) == ([], [])
    assert (answers["stopping"]["read"], answers["stopping"]["unread"]) == (0, 280)


def test_planted_clusters_stand_apart_and_keep_their_places():
    random = np.random.default_rng(0)
    vectors = np.repeat(random.normal(size=(8, 128)), 30, axis=0) + random.normal(size=(240, 128))
    collection_sample = random.normal(size=(500, 128)) * 1.4

    def centres(clusters, size):
        groups = [list(range(30 * n, 30 * n + size)) for n in range(clusters)]
        points = project(vectors, groups, collection_sample)
        return points, np.array([points[rows].mean(axis=0) for rows in groups])

    points, after = centres(8, 30)
    nearest = np.linalg.norm(points[:, np.newaxis] - after, axis=2).argmin(axis=1)
    assert (nearest == np.repeat(range(8), 30)).mean() > 0.95
    assert np.linalg.norm(centres(7, 20)[1] - after[:7], axis=1).max() < 0.05


def test_an_ellipse_has_the_centroid_and_covariance_of_its_points():
    ellipse = Ellipse.around(np.array([[0.2, 0.2], [0.6, 0.6]]), np.array([1.0, 1.0]))
    assert (ellipse.x, ellipse.y, ellipse.angle) == (0.4, 0.4, 45)
    assert ellipse.major == pytest.approx(2 * dist((0.2, 0.2), (0.4, 0.4)), abs=1e-4)
    assert 0 < ellipse.minor < 0.05


def test_the_map_shows_the_clusters_the_marks_and_the_page(user):
    user.read(10, 10)
    page, picture = user.session.next_round(), user.review.map()
    assert {p.id: p.title for p in picture.points if p.on_page} == {hit.id: hit.title for hit in page.hits}
    assert {p.id: p.mark for p in picture.points if p.mark} == user.session.marks
    assert {c.id: c.label for c in picture.clusters} == {c.id: c.label for c in page.clusters}
    for cluster in page.clusters:
        assert {p.id for p in picture.points if p.mark and p.cluster == cluster.id} == set(cluster.members)


def test_the_timeline_shows_clusters_appearing_and_merging(user):
    session = user.session
    session.mark_many({"s001": "relevant", "s003": "irrelevant", "s002": "relevant"})
    session.rename_cluster("s001", "Illness")
    session.mark("s004", "irrelevant")
    session.merge_clusters(["s001", "s002"])
    session.mark("s005", "irrelevant")
    first, second = user.review.timeline().strands
    assert (first.label, first.start, first.end, first.sizes) == ("Illness", 1, 5, [(1, 1), (4, 2)])
    assert (second.id, second.start, second.end, second.merged_into) == ("s002", 3, 4, "s001")


def test_the_recall_curve_steps_at_each_find(user):
    found = np.cumsum([0, *user.read(10, 10, 30)])
    curve = user.review.recall_curve()
    assert all(found[read] == count for read, count in curve.points)
    assert {count for _, count in curve.points} == set(found)
    assert (curve.read, curve.found, curve.covered) == (50, found[-1], 300)


def test_a_cluster_whose_results_are_all_refused_runs_dry(user):
    user.session.mark("s001", "relevant")
    user.session.mark_many({hit.id: "irrelevant" for hit in user.session.next_round(25).hits})
    (progress,) = user.review.cluster_progress()
    assert (progress.found, progress.shown, progress.accepted, progress.dry_run) == (1, 25, 0, 25)
    assert progress.statement.startswith("Running dry")


def test_prisma_counts_add_up_by_source(collection, start, tmp_path):
    rows = [f"Study number {n} of a virus,Findings {n},10.1000/{n},{2020 + n // 5}\n" for n in range(6)]
    for name, own in (("a.csv", rows[:4]), ("b.csv", rows[2:])):
        (tmp_path / name).write_text("title,abstract,doi,year\n" + "".join(own))
        collection.add_files(tmp_path / name)
    user = start(collection, "virus", filters={"year": ["2020"]})
    ids = [hit.id for hit in user.session.next_round().hits]
    user.session.mark_many(
        dict(zip(ids, ["highly_relevant", "relevant", "irrelevant", "skip"], strict=False))
    )
    report = user.review.report()
    assert asdict(report.prisma) == {
        "sources": [
            {"name": "a.csv", "records": 4, "duplicates": 0},
            {"name": "b.csv", "records": 4, "duplicates": 2},
        ],
        "identified": 8,
        "duplicates": 2,
        "filtered_out": 1,
        "screened": 3,
        "included": 2,
        "highly_relevant": 1,
        "excluded": 1,
        "skipped": 1,
        "unread": 1,
        "origins": {"ranked": 3},
        "left_by_rule": 0,
        "sought": 2,
        "sought_unresolved": 0,
        "not_retrieved": None,
        "awaiting": None,
        "assessed": None,
        "excluded_by_reason": {"": 1},
        "unresolved": 0,
    }
    assert (report.queries, report.settings.filters) == (["virus"], {"year": ["2020"]})
    assert report.stopping == user.review.stopping()


def test_a_filter_takes_nothing_that_was_decided_out_of_the_report(user):
    found = sum(user.read(10, 10, 10))
    for narrow in ({"category": ["Cars 汽车"]}, {"year": ["1800"]}):
        user.session.set_filters(narrow)
        prisma = user.review.report().prisma
        assert (prisma.included, prisma.screened) == (found, 30)
        assert prisma.filtered_out + prisma.unread == 270
        assert user.review.recall_curve().found == found


def test_a_copy_has_a_name_of_its_own_and_the_dates_of_the_screening(user):
    user.read(10)
    original, copies = user.review.report(), [user.collection.copy_session(user.session.id) for _ in "ab"]
    assert len({user.session.name, *(copy.name for copy in copies)}) == 3
    report = user.collection.review(copies[1].id).report()
    assert (report.began, report.ended) == (original.began, original.ended)
    assert report.began < report.ended < report.session.created
