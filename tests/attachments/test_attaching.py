import io
import json
from zipfile import ZipFile

import pypdfium2
import pytest
from click.testing import CliRunner
from PIL import Image

from searchapp import SearchAppError
from searchapp.attachments import Doubt
from searchapp.cli import main
from searchapp.formats import pdf_pages
from searchapp.web import create_app
from tests.formats.samples import pdf, typeset

OWLS, GULLS = "Barn owls hunt voles by ear alone", "Herring gulls learn to open shellfish"


def paper(title, body="The birds were watched from dawn until dusk."):
    return typeset((18, title), *[(10, body)] * 3)


@pytest.fixture
def stage(collection):
    titles = {"owls": OWLS, "gulls": GULLS, "other gulls": GULLS}
    collection.add({"id": id_, "title": title, "text": f"On {id_}."} for id_, title in titles.items())
    return collection.stage(collection.next_stage(collection.start_session("birds", ["owls", "gulls"]).id))


def test_a_folder_with_an_archive_is_sorted_out_once(stage, write):
    with ZipFile(folder := write("batch/more.zip", b""), "w") as archive:
        archive.writestr("论文.pdf", paper(OWLS))
        archive.writestr("same.pdf", paper(OWLS))
        archive.writestr("preprint.pdf", paper(OWLS, "An earlier draft of the same paper."))
    write("batch/gulls.pdf", paper(GULLS))
    write("batch/paywall.pdf", "<html>Sign in</html>")
    write("batch/torn.pdf", paper(OWLS)[:60])
    for attached, known in [(["more.zip/论文.pdf"], 1), ([], 2)]:
        report = stage.add_pdfs(folder.parent)
        assert ([each.name for each in report.attached], len(report.known)) == (attached, known)
        assert report.problems == [("paywall.pdf", "This is not a PDF."), ("torn.pdf", "The PDF is damaged.")]
        doubts = [each.suggestions for each in stage.waiting]
        assert doubts == [{"gulls": Doubt.SEVERAL_FIT}, {"owls": Doubt.HAS_ANOTHER}]


def test_a_replacement_that_fails_removes_nothing(collection, stage, write):
    owls, gulls = (stage.attach(id_, write("1.pdf", paper(id_))) for id_ in ("owls", "gulls"))
    for content, old in [(b"%PDF-", owls), (paper(OWLS), gulls)]:
        with pytest.raises(SearchAppError):
            stage.attach("owls", write("2.pdf", content), replacing=[old.id])
    assert collection.attachments.by_work() == {"owls": [owls], "gulls": [gulls]}
    new = stage.attach("owls", write("2.pdf", paper(OWLS)), replacing=[owls.id])
    assert collection.attachments.of("owls") == [new]


def test_joined_works_share_their_pdfs_and_part_with_their_own(collection, stage, write):
    for id_ in ("gulls", "other gulls"):
        stage.attach(id_, write(f"{id_}.pdf", paper(id_)))
    decision = collection.duplicates.join("gulls", "other gulls")
    assert len(collection.attachments.of("gulls")) == 2
    collection.duplicates.undo(decision.id)
    assert [each.name for each in collection.attachments.of("other gulls")] == ["other gulls.pdf"]


def test_a_word_is_highlighted_across_two_lines(collection):
    words = collection.highlighter(["feathers"])
    [page] = pdf_pages.printed(
        pdf("an owl and its feath-", "ers"), [1], lambda text: {"own": words.spans(text)}
    )
    (_, upper), (_, lower) = page.highlights
    assert (upper.x > lower.x + lower.width, lower) == (True, page.lines[1][1])


@pytest.mark.parametrize("rotation", [0, 90])
def test_boxes_cover_the_ink_of_a_page_that_is_cropped_or_turned(rotation):
    document = pypdfium2.PdfDocument(pdf("an owl and its feath-", "ers"))
    document[0].set_rotation(rotation)
    document[0].set_cropbox(20, 300, 500, 780)
    document.save(content := io.BytesIO())
    [page] = pdf_pages.printed(content.getvalue(), [1], lambda text: {"own": [(0, len(text))]})
    picture = Image.open(io.BytesIO(pdf_pages.picture(content.getvalue(), 1))).convert("L")
    assert picture.size == (page.width, page.height)
    for _, (x, y, width, height) in page.highlights:
        assert picture.crop((x, y, x + width, y + height)).getextrema()[0] < 100
        picture.paste(255, (x - 3, y - 3, x + width + 3, y + height + 3))
    assert picture.getextrema()[0] > 200


def test_over_http_a_pdf_is_only_ever_a_download_or_a_picture(collection, stage):
    client, within = create_app(collection).test_client(), f"/api/sessions/{stage.session.id}"
    content = paper("<script>alert(1)</script>")
    assert client.put(f"{within}/not-retrieved/owls").json["not_retrieved"] == ["owls"]
    [waiting] = client.post(f"{within}/attachments", data={"files": (io.BytesIO(content), "a.html")}).json[
        "waiting"
    ]
    client.patch(f"{within}/attachments/{waiting['id']}", json={"document": "owls"})
    lists = client.get(f"{within}/stage").json
    assert (lists["sought"], lists["not_retrieved"], lists["waiting"]) == (["owls", "gulls"], [], [])
    assert client.post(f"/api/sessions/{lists['earlier_stage']}/next-stage").json["id"] == stage.session.id

    with client.get(address := f"/api/attachments/{waiting['id']}") as download:
        assert (download.data, download.mimetype) == (content, "application/pdf")
        assert download.headers["Content-Disposition"] == "attachment; filename=a.pdf"
    assert client.get(f"{address}/pages/1").mimetype == "image/jpeg"
    page = client.get(f"/sessions/{stage.session.id}/full-text?id=owls").text
    assert ("&lt;script&gt;alert" in page, "<script>alert" in page) == (True, False)
    for missing in (f"{address}/pages/0", f"{address}/pages/2", address + "9" * 30):
        assert client.get(missing).status_code == 404
    for replacing in ("1", [[]], 1):
        body = json.dumps({"document": "owls", "replacing": replacing})
        assert client.patch(f"{within}/attachments/{waiting['id']}", data=body).status_code == 400
    client.delete(address)
    assert client.get("/api/attachments").json == {"attachments": {}}


def test_the_command_starts_the_stage_and_says_what_is_left(collection, stage, write):
    screening = collection.start_session("owls", ["owls"])
    folder = [write("a.pdf", paper(OWLS)), write("b.pdf", paper(GULLS))][0].parent
    result = CliRunner().invoke(main, ["attach", "owls", str(folder), "--index", str(collection.folder)])
    assert "1 attached, 1 waiting" in result.output
    assert [each.name for each in collection.stage(screening.later_stage).waiting] == ["b.pdf"]
