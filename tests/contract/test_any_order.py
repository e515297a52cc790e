"""Whatever a user does, in whatever order, no record, mark, note or label is lost or moved.

A seeded user works on a few papers, so that they meet often. A paper names itself in its text, so the test
always knows which one a record is. What one with a DOI should show is known exactly, until the user rules on
its duplicates. For the others, each step is compared with the one before.
"""

import csv
import io
import json
import random
import re
import shutil
import zipfile
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import pytest

from searchapp import Collection

STEPS, PAPERS = 60, 9
MARKS = ["highly_relevant", "relevant", "irrelevant"]  # the highest first
TABLES = ["results.csv", "scopus.csv", "more/results.csv"]
ESSAYS = ["notes.txt", "sport/notes.txt", "law/draft.txt"]


@dataclass(frozen=True)
class Edition:
    paper: int
    revision: int = 0
    label: str = ""

    def words(self, part, count):
        draw = random.Random(f"{self.paper} {part}")
        return " ".join("".join(draw.choices("bcdfghklmnprstaeiou", k=7)) for _ in range(count))

    @property
    def title(self):
        return f"Study of {self.words('title', 6)}"

    @property
    def text(self):
        return f"paper{self.paper} {self.words('text', 40)} revision{self.revision}"

    @property
    def doi(self):
        return f"10.1000/p{self.paper}" if self.paper < PAPERS and self.paper % 3 else ""


@dataclass
class Work:
    """As an export shows it. `texts` are its records', by id."""

    mark: str | None
    notes: set
    label: str | None
    texts: dict = field(default_factory=dict)

    @property
    def papers(self):
        return {paper_in(text) for text in self.texts.values()}


def paper_in(text):
    return int(re.search(r"paper(\d+)", text)[1])


def texts_of(works):
    return {id_: text for work in works for id_, text in work.texts.items()}


class User:
    def __init__(self, collection, folder, seed):
        self.collection, self.folder, self.random = collection, folder, random.Random(seed)
        self.library = folder / "library"
        self.library.mkdir()
        self.session_id = collection.start_session("study").id
        self.files, self.works, self.step = {}, [], 0
        self.paper_of = {}  # by id, for good
        self.marks, self.notes, self.labels = {}, defaultdict(set), {}  # by paper
        self.chosen = set()  # every label that the user gave is another
        self.marking = []  # what each mark replaced, for Undo
        self.ever_marked, self.ruled_on = defaultdict(set), set()
        self.kin = {}  # the papers that each was ever joined with

    @property
    def session(self):
        return self.collection.session(self.session_id)

    def run(self, steps):
        deeds = {
            self.save_table: 4, self.save_essay: 2, self.edit: 4, self.move: 2, self.remove_file: 2,
            self.add: 2, self.import_folder: 4, self.import_file: 3, self.upload: 3, self.unmount: 1,
            self.undo_import: 3, self.import_by_mistake: 2, self.remove_missing: 1, self.delete: 3,
            self.delete_source: 2, self.rule: 2, self.undo_ruling: 1, self.mark: 5, self.undo_mark: 1,
            self.note: 3, self.label: 3, self.restart: 2,
        }  # fmt: skip
        opening = [self.save_table, self.save_essay, self.import_folder]
        for deed in opening + self.random.choices([*deeds], [*deeds.values()], k=steps):
            self.step += 1
            print(self.step, deed.__name__)  # shown if the test fails
            deed()
        for word in (f"paper{paper}" for paper in self.kin):
            holders = [work for work in self.works if any(word in t.split() for t in work.texts.values())]
            assert sorted(self.collection.matching_ids(word)) == sorted(next(iter(w.texts)) for w in holders)

    # Files

    def write(self, path, editions):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="") as file:
            if path.suffix == ".txt":
                file.write(f"{editions[0].title}\n{editions[0].text}")
            else:
                rows = [(n, e.title, e.text, e.doi, e.label) for n, e in enumerate(editions, 1)]
                csv.writer(file).writerows([("ID", "Title", "Abstract", "DOI", "Category"), *rows])

    def save(self, name, editions):
        self.files[name] = editions
        self.write(self.library / name, editions)

    def some_editions(self):
        papers = self.random.sample(range(PAPERS), self.random.randint(1, 4))
        return [Edition(n, self.random.randrange(2), self.random.choice(["", "", "filed"])) for n in papers]

    def some_file(self):
        if not self.files:
            self.save_table()
        return self.random.choice(sorted(self.files))

    def save_table(self):
        self.save(self.random.choice(TABLES), self.some_editions())

    def save_essay(self):
        self.save(self.random.choice(ESSAYS), [Edition(PAPERS + self.random.randrange(3))])

    def edit(self, name=None):
        name = name or self.some_file()
        first, *others = self.random.sample(self.files[name], len(self.files[name]))
        others = self.random.choice([others, others[1:], others + self.some_editions()[:1]])
        self.save(name, [replace(first, revision=self.step), *(others if name in TABLES else [])])

    def move(self):
        editions = self.files.pop(name := self.some_file())
        (self.library / name).unlink()
        self.save(self.random.choice(TABLES if name in TABLES else ESSAYS), editions)

    def remove_file(self):
        del self.files[name := self.some_file()]
        (self.library / name).unlink()

    # Imports

    def take_in(self, path, editions, *, mirrors=False, **options):
        with self.changing() as change:
            report = self.collection.add_files(path, **options)
            change.gone = report.removed
        assert not report.problems or not editions
        assert mirrors or not report.removed
        stored = [text.split()[-42:] for text in texts_of(self.works).values()]
        assert all(edition.text.split() in stored for edition in editions)
        return report

    def add(self):
        edition = Edition(2 * PAPERS + self.random.randrange(2), self.step)
        with self.changing():
            self.collection.add([{"id": f"own{edition.paper}", "text": edition.text, "source": "Python"}])

    def import_folder(self):
        editions = [edition for held in self.files.values() for edition in held]
        self.take_in(self.library, editions, mirrors=True, remove_missing=self.random.random() < 0.2)

    def import_file(self, name=None):
        name = name or self.some_file()
        return self.take_in(self.library / name, self.files[name])

    def upload(self):
        before, editions = texts_of(self.works), self.some_editions()
        self.write(path := self.folder / "upload" / self.random.choice(TABLES), editions)
        if self.random.random() < 0.3:
            with zipfile.ZipFile(archive := path.with_name("export.zip"), "w") as packed:
                packed.write(path, path.name)
            path = archive
        report = self.take_in(path, editions, uploaded=True)
        shutil.rmtree(self.folder / "upload")
        assert before.items() <= texts_of(self.works).items()
        return report

    def unmount(self):
        away = self.library.rename(self.folder / "away")
        self.library.mkdir()
        self.take_in(self.library, [])
        self.library.rmdir()
        away.rename(self.library)

    def take_back(self, action, subject):
        counted = action(subject, dry_run=True)
        with self.changing() as change:
            assert action(subject) == counted
            change.gone = counted.deleted
        return counted

    def standing_imports(self):
        return [report.id for report in self.collection.imports.list() if report.state != "undone"]

    def undo_import(self):
        if standing := self.standing_imports():
            self.take_back(self.collection.imports.undo, self.random.choice(standing))

    def import_by_mistake(self):
        self.import_file(name := self.some_file())
        self.edit(name)
        before = texts_of(self.works)
        report = self.import_file(name) if self.random.random() < 0.6 else self.upload()
        kept = self.take_back(self.collection.imports.undo, report.id).kept
        after = texts_of(self.works)
        assert (before.items() - after.items(), len(after)) == (set(), len(before) + kept)

    def remove_missing(self):
        if standing := self.standing_imports():
            self.take_back(self.collection.imports.remove_missing, standing[0])

    def delete_source(self):
        if sources := sorted({document.metadata["source"] for document in self.collection.documents()}):
            self.take_back(self.collection.delete_source, self.random.choice(sources))

    def delete(self):
        if work := self.some_work():
            ids = self.random.sample([*work.texts], self.random.randint(1, len(work.texts)))
            with self.changing() as change:
                change.gone, change.named = self.collection.delete(ids), set(ids)

    # Duplicates

    def rule(self):
        if not (work := self.some_work()):
            return
        duplicates, other = self.collection.duplicates, self.some_work()
        self.ruled_on |= work.papers | other.papers
        with self.changing():
            if len(work.texts) > 1 and self.random.random() < 0.6:
                duplicates.separate(self.some_id(work))
            elif other is not work:
                kin = set().union(*(self.kin[paper] for paper in work.papers | other.papers))
                self.kin |= dict.fromkeys(kin, kin)
                duplicates.join(self.some_id(work), self.some_id(other))

    def undo_ruling(self):
        if decisions := self.collection.duplicates.decisions():
            decision, stored = self.random.choice(decisions), texts_of(self.works).keys()
            with self.changing() as change:
                self.collection.duplicates.undo(decision.id)
                if decision.joined and not stored >= set(decision.records):
                    # What a deleted record left to another paper waits for its return.
                    kin = self.kin[self.paper_of[decision.records[0]]]
                    change.named = {id_ for id_ in stored if self.paper_of[id_] in kin}

    # Marks, notes and labels

    def some_work(self):
        return self.random.choice(self.works) if self.works else None

    def some_id(self, work):
        return self.random.choice([*work.texts])

    def expect(self, work, **changes):
        """That work changes in this way, and nothing else does."""
        expected = [replace(other, **changes) if other is work else other for other in self.works]
        assert self.look() == expected

    def mark(self):
        if work := self.some_work():
            mark = self.random.choice([mark for mark in (*MARKS, None) if mark != work.mark])
            self.session.mark(self.some_id(work), mark)
            self.marking.append(dict(self.marks))
            for paper in work.papers:
                self.marks[paper] = mark
                self.ever_marked[paper].add(mark)
            self.expect(work, mark=mark)

    def undo_mark(self):
        if self.marking:
            self.session.undo()
            self.marks = self.marking.pop()
            self.look()

    def note(self):
        if work := self.some_work():
            id_, note = self.some_id(work), f"note{self.step}"
            seen = self.session.hits([id_])[0].note
            self.session.note(id_, f"{seen} {note}", seen=seen)
            for paper in work.papers:
                self.notes[paper].add(note)
            self.expect(work, notes=work.notes | {note})

    def label(self):
        if work := self.some_work():
            self.chosen.add(label := self.collection.set_label(self.some_id(work), f"label{self.step}"))
            self.labels |= dict.fromkeys(work.papers, label)
            self.expect(work, label=label)

    def restart(self):
        folder = self.collection.folder
        self.collection.backup(backup := self.folder / f"backup-{self.step}")
        self.collection.close()
        if self.random.random() < 0.3:
            self.collection = Collection.restore(backup, folder, overwrite=True)
        else:
            self.collection = Collection.open(folder)
        self.expect(None)

    # What must hold

    def look(self):
        self.collection.export_session(self.session_id, output := io.BytesIO(), ".jsonl")
        works = {}
        for row in map(json.loads, output.getvalue().splitlines()):
            shown = Work(row["mark"] or None, set((row["note"] or "").split()), row["label"] or None)
            works.setdefault(row["duplicate_of"] or row["id"], shown).texts[row["id"]] = row["text"]
            paper = paper_in(row["text"])
            assert self.paper_of.setdefault(row["id"], paper) == paper
            self.kin.setdefault(paper, {paper})
        self.works = [works[id_] for id_ in sorted(works)]
        for work in self.works:
            self.check(work)

        marks = {id_: work.mark for id_, work in works.items() if work.mark}
        found = sum(mark != "irrelevant" for mark in marks.values())
        summary, prisma = self.session.summary(), self.collection.review(self.session_id).report().prisma
        assert {marking.document: marking.mark for marking in self.session.history()} == marks
        assert (summary.marked, summary.relevant, prisma.included) == (len(marks), found, found)
        return self.works

    def check(self, work):
        kin = self.kin[paper := min(work.papers)]
        assert work.papers <= kin
        assert work.mark is None or any(work.mark in self.ever_marked[other] for other in kin)
        assert work.notes <= set().union(*(self.notes[other] for other in kin))
        if Edition(paper).doi and self.ruled_on.isdisjoint(kin):
            assert [other for other in self.works if paper in other.papers] == [work]
            assert (work.mark, work.notes) == (self.marks.get(paper), self.notes[paper])
            assert work.label == self.labels.get(paper, work.label)

    @contextmanager
    def changing(self):
        """The block says how many records are `gone`, and which of them it `named`."""
        before = self.works
        yield (change := Change())
        after, were = self.look(), texts_of(before).keys()
        assert len(were - texts_of(after).keys()) == change.gone
        for work in (work for work in before if not change.named.issuperset(work.texts)):
            kin = self.kin[min(work.papers)]
            # A record that returns takes back what it had left to another.
            heirs = [
                other
                for other in after
                if other.texts.keys() & work.texts.keys()
                or (other.papers <= kin and other.texts.keys() - were)
            ]
            if work.mark:
                assert any(heir.mark in MARKS[: MARKS.index(work.mark) + 1] for heir in heirs)
            assert work.notes <= set().union(*(heir.notes for heir in heirs))
            if work.label in self.chosen:  # where two meet, the later choice stands
                chosen = [int(heir.label[5:]) for heir in heirs if heir.label in self.chosen]
                assert max(chosen, default=0) >= int(work.label[5:])


@dataclass
class Change:
    gone: int = 0
    named: set = field(default_factory=set)


@pytest.mark.parametrize("seed", range(6))
def test_nothing_is_lost_or_moved(collection, tmp_path, seed):
    user = User(collection, tmp_path, seed)
    try:
        user.run(STEPS // 3 if collection.opensearch else STEPS)  # each step there takes many requests
    finally:
        user.collection.close()
