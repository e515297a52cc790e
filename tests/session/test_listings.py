from searchapp import Collection
from searchapp.store.sqlite.sessions import SessionTable


def test_a_long_session_is_listed_without_its_log_for_as_long_as_that_is_right(collection, monkeypatch):
    collection.add({"id": n, "text": f"owl {n}"} for n in range(120))
    session = collection.start_session("owl", relevant=range(110))
    read, events = [], SessionTable.events
    monkeypatch.setattr(SessionTable, "events", lambda *args: read.append(args) or events(*args))

    def listed_afresh():
        read.clear()
        with Collection.open(collection.folder) as opened:
            [summary] = opened.sessions()
        return summary.name, summary.relevant, bool(read)

    assert listed_afresh() == ("owl", 110, True)
    session.rename("Owls")
    assert listed_afresh() == ("Owls", 110, False)
    session.mark("110", "relevant")
    assert listed_afresh() == ("Owls", 111, True)
    collection.delete(["0", "1"])
    assert listed_afresh() == ("Owls", 109, True)
    [saved] = collection.folder.glob("derived/session-*")
    saved.write_bytes(saved.read_bytes()[:-20])
    assert listed_afresh() == ("Owls", 109, True)
    collection.delete_session(session.id)
    assert not saved.exists()
