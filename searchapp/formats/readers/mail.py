"""E-mail: one message, or a mailbox of them. Each message is a record, and its subject is the title."""

import email
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry
from email.message import Message as Mail
from email.utils import parsedate
from typing import Any

from more_itertools import split_before

from searchapp.errors import Message, SearchAppError
from searchapp.formats.base import Claim, Fault, Item, OpenFile, ReadRecord
from searchapp.formats.encoding import decode
from searchapp.formats.fields import guess_title, make_document, storable
from searchapp.formats.readers.html import read_html

_ENVELOPE = re.compile(rb"From \S+ .*\d\d:\d\d.*\d{4}")
_QUOTED_ENVELOPE = re.compile(rb"(?m)^>(>*From )")
# Mail programs name the oldest character set, and write its successor.
_SUCCESSORS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "iso-8859-1": "cp1252"}
_CHARSET = re.compile(r"(?<==\?)[\w-]+(?=\?)")
_TEXT_HEADER = HeaderRegistry(use_default_map=False)


def _header(mail: Mail, name: str) -> str:
    raw = next((value for key, value in mail.raw_items() if key.lower() == name), "")
    text = raw if raw.isascii() else decode(raw.encode(errors="surrogateescape"))
    text = _CHARSET.sub(lambda found: _SUCCESSORS.get(found[0].lower(), found[0]), " ".join(text.split()))
    return storable(str(_TEXT_HEADER(name, text))).strip()


def _text(part: Any) -> str:
    """Of a part, and of the parts and forwarded messages in it."""
    if part.is_multipart():
        texts = list(filter(None, map(_text, part.get_payload())))
        return "\n\n".join(texts[:1] if part.get_content_subtype() == "alternative" else texts)
    if part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    data, charset = part.get_payload(decode=True), part.get_content_charset("ascii")
    try:
        text = data.decode(_SUCCESSORS.get(charset, charset))
    except (LookupError, ValueError):  # it names no character set, or a wrong one
        text = decode(data)
    text = storable(text).replace("\r\n", "\n").strip()
    return read_html(text).text if part.get_content_subtype() == "html" else text


def _attachments(mail: Mail) -> int:
    """Those that may hold text, and are not read. Pictures are mostly logos."""
    parts = (part for part in mail.walk() if part.get_content_maintype() == "application")
    return sum("signature" not in part.get_content_subtype() for part in parts)


def _record(line: int | None, mail: Mail) -> ReadRecord:
    text, sender, sent = _text(mail), _header(mail, "from"), parsedate(_header(mail, "date"))
    name = sender.rpartition("<")[0].strip(' "') or sender.strip("<>")
    values = {
        "title": _header(mail, "subject") or guess_title(text, ""),
        "text": text,
        "authors": name and name + "\n",  # one name, whatever commas it has
        "year": "{:04}-{:02}-{:02}".format(*sent) if sent else "",
    }
    others = {name: value for name in ("from", "to", "cc", "message-id") if (value := _header(mail, name))}
    return ReadRecord(line, make_document({r: [v] for r, v in values.items() if v}, others, cited=False))


def _messages(file: OpenFile) -> Iterator[tuple[int | None, bytes]]:
    if not _ENVELOPE.match(file.magic):
        yield None, file.stream.read().removeprefix(b"\xef\xbb\xbf")
        return
    for lines in split_before(enumerate(file.stream, 1), lambda pair: bool(_ENVELOPE.match(pair[1]))):
        yield lines[0][0], _QUOTED_ENVELOPE.sub(rb"\1", b"".join(line for _, line in lines))


def sniff(file: OpenFile) -> Claim:
    """Thunderbird's mailboxes, and the messages in a mail folder, have no suffix."""
    head = re.split(rb"\r?\n\r?\n", file.magic, maxsplit=1)[0].lower()
    names = set(re.findall(rb"(?m)^([\w-]+):", head))
    is_mail = _ENVELOPE.match(file.magic) or {b"to", b"mime-version"} <= names
    return Claim.SIGNATURE if is_mail and names & {b"from", b"received", b"x-mozilla-status"} else Claim.NONE


def read(file: OpenFile) -> Iterator[Item]:
    attachments = 0
    for line, data in _messages(file):
        try:
            mail = email.message_from_bytes(data)
            if not mail.keys():
                raise SearchAppError("This is not an e-mail message.")
            yield _record(line, mail)
            attachments += _attachments(mail)
        except SearchAppError as error:
            yield Fault(line, error.message)
    if attachments:
        message = Message(
            "Attachments that were not read: %(count)s. Save them, and import them too.", count=attachments
        )
        yield Fault(None, message, lost=False)
