"""Topics, their members, and the names that the user gave them."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from searchapp.records import OTHER_TOPIC, SUBTOPIC_SEPARATOR, top_level
from searchapp.store.sqlite.database import LISTED, Tables, listed


def _top_level(column: str) -> str:
    return f"substr({column}, 1, instr({column} || '{SUBTOPIC_SEPARATOR}', '{SUBTOPIC_SEPARATOR}') - 1)"


class StoredTopic(NamedTuple):
    label: str
    keywords: list[str]
    typical: list[str]


class TopicTable(Tables):
    def all(self) -> dict[str, StoredTopic]:
        """Those that were replaced too, since an index that is being replaced still has them."""
        rows = self._database.read("SELECT id, label, keywords, typical FROM topics")
        return {id_: StoredTopic(label, *map(json.loads, lists)) for id_, label, *lists in rows}

    def profiles(self) -> dict[str, bytes]:
        """Of the topics and subtopics that documents can join."""
        return dict(self._database.read("SELECT id, profile FROM topics WHERE profile NOT NULL ORDER BY id"))

    def put(self, topic_id: str, topic: StoredTopic, profile: bytes) -> None:
        row = topic_id, topic.label, json.dumps(topic.keywords), json.dumps(topic.typical), profile
        self._database.write("INSERT OR REPLACE INTO topics VALUES (?, ?, ?, ?, ?)", [row])

    def labels(self) -> dict[str, str]:
        """The user's, or else the one that was found."""
        rows = self._database.read("SELECT id, label FROM topics")
        return dict(rows + self._database.read("SELECT id, label FROM topic_labels"))

    def rename(self, topic_id: str, label: str) -> None:
        """An empty label withdraws the one that was given."""
        if label:
            self._database.write("INSERT OR REPLACE INTO topic_labels VALUES (?, ?)", [(topic_id, label)])
        else:
            self._database.write("DELETE FROM topic_labels WHERE id = ?", [[topic_id]])

    def in_use(self) -> set[str]:
        """The topics that the user renamed, or that any session was ever filtered by. Subtopics count."""
        sql = """SELECT id FROM topic_labels UNION
                 SELECT value FROM events, json_each(details, '$.filters.topic') WHERE kind = 'set'"""
        return set(map(top_level, self._database.column(sql)))

    def of(self, ids: Iterable[str]) -> dict[str, str]:
        """The topic of each record that ever had one. It is empty if the record was released."""
        sql = f"SELECT id, topic FROM topic_members WHERE id {LISTED}"
        return dict(self._database.read(sql, [listed(ids)]))

    def assign(self, members: Iterable[tuple[str, int, str]]) -> None:
        """Each record's id, with its work's number and its topic."""
        self._database.write("INSERT OR REPLACE INTO topic_members VALUES (?, ?, ?)", members)

    def release(self, after: int) -> None:
        """Take the works after this number, and those that fitted nowhere, out of the topics not in use."""
        sql = f"""UPDATE topic_members SET topic = ''
                  WHERE (number > ? OR topic = ?) AND NOT {_top_level("topic")} {LISTED}"""
        self._database.write(sql, [(after, OTHER_TOPIC, listed(self.in_use()))])

    def retire(self) -> None:
        """Close every topic that is not in use."""
        sql = f"UPDATE topics SET profile = NULL WHERE NOT {_top_level('id')} {LISTED}"
        self._database.write(sql, [[listed(self.in_use())]])

    def forget(self, ids: Collection[str]) -> None:
        """These records say something else now. Unless its topic is in use, each is placed afresh."""
        if ids:
            sql = f"DELETE FROM topic_members WHERE id {LISTED} AND NOT {_top_level('topic')} {LISTED}"
            self._database.write(sql, [(listed(ids), listed(self.in_use()))])
