"""Work on a collection until killed. Each line of input, `[folder, work, share, seed]`, forks one victim.

It dies once it has used that share of the processor time that the work takes, so a busy machine does not
move the moment. The signal has no handler: like SIGKILL, it stops the process wherever it is.
Each line of output is a JSON list, written only after what it reports has returned.
"""

import gc
import json
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from searchapp import Collection

SUBJECTS = {"birds": ["owl", "heron", "nest", "候鸟"], "baking": ["dough", "yeast", "oven", "面包"]}
WORDS = [word for words in SUBJECTS.values() for word in words]


def say(*message):
    os.write(1, json.dumps(message).encode() + b"\n")


def fill(collection):
    collection.add(
        {"id": f"{label}{n}", "title": words[n % 4], "text": f"{words[n % 3]} {n}", "label": label}
        for label, words in SUBJECTS.items()
        for n in range(12)
    )
    collection.train()


def importing(collection, session, draw):
    """A file in a mirrored folder is saved anew, which adds records and removes others."""
    folder = collection.folder.with_name("files")
    folder.mkdir(exist_ok=True)
    titles = [f"{draw.choice(WORDS)} {draw.getrandbits(60):x}" for _ in range(12)]
    rows = "".join(f"{title},{' '.join(draw.sample(WORDS, 2))}\n" for title in titles)
    (folder / f"{draw.randrange(3)}.csv").write_text(f"title,text\n{rows}", "utf-8")
    collection.add_files(folder)
    say("imported")


def marking(collection, session, draw):
    for hit in session.next_round(2).hits:
        mark(session, hit.id, draw)
    unmarked = [id_ for id_ in collection.matching_ids("category:birds") if id_ not in session.marks]
    for id_ in unmarked[:5]:
        mark(session, id_, draw)


def mark(session, id_, draw):
    session.mark(id_, given := draw.choice(["relevant", "irrelevant", "skip"]))
    say("marked", session.id, id_, given)


def training(collection, session, draw):
    collection.set_label(f"birds{draw.randrange(2)}", draw.choice(list(SUBJECTS)))
    collection.train()
    say("trained")


WORKS = {work.__name__: work for work in (importing, marking, training)}


def begin(collection, draw):
    session = collection.start_session(draw.choice(WORDS))
    mark(session, f"baking{draw.randrange(12)}", draw)
    return session


def rehearse():
    """Load everything that the work needs, and learn how long each kind takes."""
    with TemporaryDirectory() as folder, Collection.open(Path(folder, "index"), create=True) as collection:
        fill(collection)
        draw, seconds = random.Random(0), {}
        for name, work in [*WORKS.items()] * 2:
            session, began = begin(collection, draw), time.process_time()
            work(collection, session, draw)
            seconds[name] = time.process_time() - began
    return seconds


def work_until_killed(folder, work, seconds, draw):
    collection = Collection.open(folder)
    session = begin(collection, draw)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    while True:
        work(collection, session, draw)


if __name__ == "__main__":
    durations = rehearse()
    gc.freeze()  # or each victim would copy the whole heap
    say("ready")
    for line in sys.stdin:
        folder, name, share, seed = json.loads(line)
        if not (victim := os.fork()):
            try:
                work_until_killed(folder, WORKS[name], share * durations[name], random.Random(seed))
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        say("ended", os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1]))
