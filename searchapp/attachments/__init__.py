"""The PDFs of works: matching them to their records, and keeping them."""

from searchapp.attachments.attachments import Attachments, AttachReport
from searchapp.attachments.full_texts import FullTexts
from searchapp.attachments.matching import Doubt
from searchapp.store.sqlite.attachments import Attachment

__all__ = ["AttachReport", "Attachment", "Attachments", "Doubt", "FullTexts"]
