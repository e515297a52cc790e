"""Messages and mailboxes."""

from base64 import b64encode

import pytest

from .samples import mail

ENVELOPE = b"From li@example.org Fri Jan  3 10:30:00 2020\n"


def test_a_message_gives_its_text_once_and_its_sender_and_year(read):
    [message] = read("a.eml", mail("猫头鹰的睡眠", "它们白天小睡。")).documents
    assert (message.title, message.text) == ("猫头鹰的睡眠", "它们白天小睡。")
    assert [message.metadata[name] for name in ("authors", "year", "to")] == [
        ["Li, Wei"],
        2020,
        "jo@example.org",
    ]


@pytest.mark.parametrize("charset", [b"; charset=gb2312", b"; charset=unknown-8bit", b""])
def test_chinese_mail_is_read_whatever_it_says_of_itself(read, charset):
    subject, text = "關於猫头鹰的通知", "請大家在白天保持安静，不要打扰猫头鹰休息。"
    for header in (b"=?GB2312?B?%s?=" % b64encode(subject.encode("gbk")), subject.encode("gbk")):
        content = b"Subject: %s\nContent-Type: text/html%s\n\n<p>%s" % (header, charset, text.encode("gbk"))
        assert read("a.eml", content).pairs == [(subject, text)]


def test_a_mailbox_gives_each_message_and_says_what_it_left(read):
    messages = mail("Owls", "One.\n>From here.\nFrom there."), mail("Mice", "Two.", attachment=b"%PDF")
    found = read("Inbox", b"\n".join(ENVELOPE + message for message in messages))
    assert found.pairs == [("Owls", "One.\nFrom here.\nFrom there."), ("Mice", "Two.")]
    assert [(fault.lost, fault.message.values) for fault in found.faults] == [(False, {"count": 1})]


def test_the_replies_in_a_thread_are_not_duplicates(load, write):
    texts = [
        "Monday suits me.",
        "Sorry, I meant the day after.",
        "The room is booked, so bring the recordings.",
    ]
    quoted = (
        "\n> We need to count the owls in the north wood before the leaves come, so say when you can." * 4
    )
    texts = [text + quoted for text in texts]
    thread = [
        mail("Re: When shall we count the owls in the north wood?", text) for text in (*texts, texts[0])
    ]
    report = load(write("a.mbox", b"\n".join(ENVELOPE + message for message in thread)))
    assert (report.added, report.duplicates) == (4, 1)
