"""PRISMA's counts, its diagram and the methods paragraph."""

import io
import re
from collections import Counter
from random import Random
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from searchapp.cli import main

BIRDS = [
    "owl",
    "kestrel",
    "heron",
    "swift",
    "wren",
    "puffin",
    "raven",
    "curlew",
    "avocet",
    "bittern",
    "dunlin",
    "fulmar",
    "gannet",
    "hoopoe",
]
MARKS = ["highly_relevant", "relevant", "relevant", "irrelevant", "irrelevant", "skip", None]


def table(birds):
    numbered = ((bird, BIRDS.index(bird)) for bird in birds)
    rows = (f"How the {bird} sleeps in winter,10.1000/{n},{2020 + n % 3}\n" for bird, n in numbered)
    return "title,doi,year\n" + "".join(rows)


def boxes(report):
    """The counts in each box of the drawing. One that is left blank is None."""
    groups = ElementTree.fromstring(report.diagram()).iterfind("{*}g")
    counts = (re.findall(r"\(n = ([\d,]*)\)", "".join(group.itertext())) for group in groups)
    return [[int(count.replace(",", "")) if count else None for count in box] for box in counts]


class History:
    """Two readers at up to three stages, who do anything in any order."""

    def __init__(self, collection, write, seed):
        self.collection, self.write, self.random = collection, write, Random(seed)
        collection.add_files([write("a.csv", table(BIRDS[:11])), write("b.csv", table(BIRDS[7:12]))])
        self.stages, self.seconds = [collection.start_session("sleeps")], {}

    def any_session(self):
        return self.random.choice([*self.stages, *self.seconds.values()])

    def any_id(self):
        return self.random.choice([document.id for document in self.collection.documents()])

    def mark(self):
        session = self.any_session()
        for _ in range(5):
            mark = self.random.choice(MARKS)
            reason = self.random.choice(["", "Wrong bird", "Awake"]) if mark == "irrelevant" else None
            session.mark(self.random.choice(session.confined_to or [self.any_id()]), mark, reason=reason)

    def undo(self):
        self.any_session().undo()

    def add(self):
        self.collection.add_files(self.write("c.csv", table(BIRDS[10:])))

    def delete(self):
        self.collection.delete([self.any_id()])

    def filter(self):
        before = self.decided()
        self.any_session().set_filters(
            {"year": self.random.sample(["2020", "2021"], self.random.randrange(3))}
        )
        assert self.decided() == before

    def advance(self):
        if len(self.stages) < 3:
            self.stages.append(self.collection.next_stage(self.stages[-1].id))

    def fail_to_retrieve(self):
        if ids := self.stages[-1].confined_to:
            self.collection.stage(self.stages[-1].id).mark_not_retrieved(self.random.choice(ids))

    def second(self):
        first = self.random.choice(self.stages)
        if first.id not in self.seconds:
            self.seconds[first.id] = self.collection.second_reading(first.id, name="B")

    def compare(self):
        for first, second in self.seconds.items():
            comparison = self.collection.compare(first, second.id)
            for id_ in comparison.conflicts[1:]:
                comparison.resolve(id_, self.random.choice(["relevant", "irrelevant"]))

    def decided(self):
        prisma = self.collection.review(self.stages[-1].id).report().prisma
        return prisma.screened, prisma.excluded, prisma.sought, prisma.assessed, prisma.included

    def fates(self):
        """Each work's, found one at a time."""
        decisions, years = (
            [stage.agreed_decisions() for stage in self.stages],
            self.stages[0].filters.get("year"),
        )
        for hit in self.collection.search("", limit=100).hits:
            made = [own.get(hit.id) for own in decisions]
            decisive = [n for n, decision in enumerate(made) if decision and decision.mark != "skip"]
            stage = max(decisive, default=0)
            if made[stage] and made[stage].mark.is_relevant and stage + 1 < len(made):
                stage += 1
            if not (decision := made[stage]):
                outside = years and str(hit.metadata["year"]) not in years
                yield "awaiting" if stage else "filtered_out" if outside else "unread"
            elif decision.mark == "skip":
                yield "skipped" if not stage else "not_retrieved" if decision.reason else "awaiting"
            else:
                yield "included" if decision.mark.is_relevant else decision.reason if stage else "excluded"

    def check(self):
        report = self.collection.review(self.stages[-1].id).report()
        prisma, full_text = report.prisma, len(self.stages) > 1
        names = ("filtered_out", "unread", "skipped", "excluded", "not_retrieved", "awaiting", "included")
        counted = {name: getattr(prisma, name) for name in names} | (
            prisma.excluded_by_reason if full_text else {}
        )
        assert {name: count for name, count in counted.items() if count} == Counter(self.fates())
        assert prisma.identified == len(self.collection)
        exported = self.collection.export_session(report.session.id, io.BytesIO(), ".csv", marks=MARKS[:2])
        assert sum(len(group.finds) for group in report.finds) == exported == prisma.included

        identified, removed, [screened], [excluded], sought, missing, [assessed], refused, included = boxes(
            report
        )
        assert identified[0] == sum(identified[1:]) == sum(removed[:3]) + screened
        assert removed[2] == sum(removed[3:])
        assert screened == excluded + sought[0]
        if full_text:
            assert (sought[0], assessed) == (sum(missing) + assessed, sum(refused) + included[0])
        else:
            assert {*missing, assessed, *refused, *included} == {None}


@pytest.mark.parametrize("seed", range(4))
def test_the_counts_add_up_whatever_was_done(collection, write, seed):
    history = History(collection, write, seed)
    steps = [history.mark] * 10 + 2 * [
        history.undo,
        history.delete,
        history.filter,
        history.second,
        history.compare,
    ]
    steps += [
        history.add,
        history.advance,
        history.advance,
        history.fail_to_retrieve,
        history.fail_to_retrieve,
    ]
    for step in history.random.sample(steps, len(steps)):
        step()
        history.check()


@pytest.fixture
def ids(collection, write):
    collection.add_files([write("a.csv", table(BIRDS[:8])), write("b.csv", table(["owl"]))])
    return {collection.get(id_).title.split()[2]: id_ for id_ in collection.ids_from("a.csv")}


@pytest.fixture
def screening(collection, ids):
    session = collection.start_session("sleeps")
    session.next_round()
    session.mark_many({id_: "relevant" if bird in BIRDS[:4] else "irrelevant" for bird, id_ in ids.items()})
    return session


def methods(collection, session, **aim):
    return " ".join(collection.review(session.id).report(**aim).methods)


def test_two_readers_and_two_stages_are_told_as_they_were(collection, screening, ids):
    assert "Each was decided by one reader." in methods(collection, screening)
    second = collection.second_reading(screening.id, name="B")
    second.mark_many({ids["owl"]: "relevant", ids["wren"]: "relevant", ids["raven"]: "irrelevant"})
    second.note(ids["owl"], "See table 2")
    blind = collection.review(screening.id).report()
    assert (blind.agreements, blind.prisma.included, "table 2" in str(blind)) == ([], 4, False)
    assert "not yet compared" in methods(collection, screening)

    collection.compare(screening.id, second.id)
    assert collection.review(second.id).report().prisma == collection.review(screening.id).report().prisma
    stage = collection.next_stage(screening.id)
    stage.mark_many({ids["owl"]: "relevant", ids["wren"]: "relevant"})
    stage.mark(ids["heron"], "irrelevant", reason="Wrong bird")
    collection.stage(stage.id).mark_not_retrieved(ids["swift"])
    report = collection.review(stage.id).report()
    assert boxes(report) == [[9, 8, 1], [1, 0, 0], [8], [3], [5, 1], [1, 1], [3], [1], [2, 2]]
    assert "See table 2" in "".join(find.note for group in report.finds for find in group.finds)
    text = " ".join(report.methods)
    assert "independently decided 3 of these. They agreed on 66.7% (Cohen’s κ = 0.40)." in text
    assert "still unresolved (n = 1)" in text
    assert "were either excluded (n = 1) or included (n = 2)" in text
    assert "stopping rule" not in text


def test_copied_marks_and_those_made_after_comparing_are_not_called_independent(collection, screening, ids):
    copy = collection.copy_session(screening.id)
    copy.mark_many({ids["owl"]: "irrelevant", ids["wren"]: "relevant"})
    collection.compare(screening.id, copy.id)
    copy.mark(ids["wren"], "irrelevant")
    assert "Two readers decided 8 of these, 1 of them independently." in methods(collection, screening)


def test_a_late_exclusion_takes_nothing_out_of_the_report(collection, screening):
    before = collection.review(screening.id).report()
    screening.add_query("sleeps NOT owl")
    screening.narrow_by("sleeps NOT owl")
    after = collection.review(screening.id).report()
    assert (after.prisma, after.diagram()) == (before.prisma, before.diagram())


def test_a_cluster_keeps_the_name_that_it_was_given_while_screening(collection, screening, ids):
    screening.rename_cluster(ids["owl"], "Hunters")
    stage = collection.next_stage(screening.id)
    stage.mark(ids["owl"], "relevant")
    [group] = collection.review(stage.id).report().finds
    assert (group.label, [find.id for find in group.finds]) == ("Hunters", [ids["owl"]])


def test_a_stage_whose_screening_was_deleted_says_so(collection, screening, ids):
    stage = collection.next_stage(screening.id)
    stage.mark(ids["owl"], "relevant")
    collection.delete_session(screening.id)
    counts = boxes(collection.review(stage.id).report())
    assert counts == [[9, 8, 1], [1, 0, 4, 4], [4], [0], [4], [0, 3], [1], [0], [1, 1]]
    assert "has been deleted" in methods(collection, stage)


def test_the_unread_are_put_down_to_the_stopping_rule_only_once_it_is_met(user):
    user.read(10)
    assert user.review.report().prisma.left_by_rule == 0
    assert "was not met" in methods(user.collection, user.session)
    user.review.aim(target=0.8, confidence=0.8, strict=True)
    while not user.review.stopping().can_stop:
        user.read(40)
    report = user.review.report()
    assert boxes(report)[1] == [0, report.prisma.unread, 0] != [0, 0, 0]
    assert "Müller-Hansen (2020) rejected a recall below 80% at 80% confidence" in " ".join(report.methods)
    assert "Müller-Hansen" not in methods(user.collection, user.session, strict=False)


def test_no_ranking_is_claimed_for_marks_that_were_made_elsewhere(collection, write):
    collection.add_files(write("a.csv", table(BIRDS)))
    session = collection.start_session("sleeps", filters={"year": ["2021"]})
    collection.import_marks(session.id, write("marks.csv", "doi,mark\n10.1000/1,relevant"))
    text = methods(collection, session)
    assert ("decided elsewhere and imported (n = 1)" in text, "ranking" in text) == (True, False)
    assert "these limits (n = 9) were not screened: Year: 2021." in text


def test_the_command_prints_the_methods_and_draws_the_diagram(collection, screening, tmp_path):
    collection.next_stage(screening.id)
    path, arguments = tmp_path / "flow.svg", ["report", "sleeps", "--index", str(collection.folder)]
    result = CliRunner().invoke(main, [*arguments, "--stage", "2", "--diagram", str(path)])
    assert "passed (n = 4) were sought" in result.output
    assert "BMJ 2021;372:n71" in path.read_text("utf-8")
