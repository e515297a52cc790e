"""Where labels came from: the user's choice, or the record itself. Documents hold the outcome."""

from collections.abc import Iterable, Mapping

from searchapp.store.sqlite.database import LISTED, Tables, listed


class Labels(Tables):
    def choose(self, document_id: str, label: str | None) -> None:
        self._database.write(
            "INSERT OR REPLACE INTO chosen_labels VALUES (NULL, ?, ?)", [(document_id, label)]
        )

    def chosen(self, ids: Iterable[str] | None = None) -> dict[str, str | None]:
        """For these records or all, the latest choice last."""
        chosen, parameters = ("", []) if ids is None else (f"WHERE id {LISTED}", [listed(ids)])
        sql = f"SELECT id, label FROM chosen_labels {chosen} ORDER BY +position"
        return dict(self._database.read(sql, parameters))

    def own(self, ids: Iterable[str]) -> dict[str, str | None]:
        """A record that is left out came with the label that its document has."""
        return dict(self._database.read(f"SELECT * FROM own_labels WHERE id {LISTED}", [listed(ids)]))

    def keep_own(self, labels: Mapping[str, str | None]) -> None:
        """Given their documents' labels, before those are replaced or deleted."""
        self._database.write("INSERT OR IGNORE INTO own_labels VALUES (?, ?)", labels.items())

    def replace_own(self, labels: Mapping[str, str | None]) -> None:
        rows = [(labels[id_], id_) for id_ in self.own(labels)]
        self._database.write("UPDATE own_labels SET label = ? WHERE id = ?", rows)
