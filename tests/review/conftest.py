import pytest


class Reviewer:
    """A session whose user wants the documents about virus that are labelled as health."""

    def __init__(self, collection, query="virus 病毒", **options):
        self.collection = collection
        self.session = collection.start_session(query, **options)
        self.review = collection.review(self.session)

    def wants(self, document_id):
        document = self.collection.get(document_id)
        text = f"{document.title} {document.text}".lower()
        return (document.label or "").startswith("Health") and ("virus" in text or "病毒" in text)

    def read(self, *sizes):
        """Mark a page of each size, and return whether each hit was relevant."""
        outcomes = []
        for size in sizes:
            wanted = {hit.id: self.wants(hit.id) for hit in self.session.next_round(size).hits}
            self.session.mark_many({id_: "relevant" if yes else "irrelevant" for id_, yes in wanted.items()})
            outcomes += wanted.values()
        return outcomes

    def unread(self):
        marks = self.session.marks
        return [document.id for document in self.collection.documents() if document.id not in marks]


@pytest.fixture
def start():
    return Reviewer


@pytest.fixture
def user(sample):
    return Reviewer(sample)
