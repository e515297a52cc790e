"""A small, sound file of every kind that can be read."""

import io
import zipfile
from email.message import EmailMessage

import docx
import pptx
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont

TITLE, ABSTRACT = "Sleep and memory in owls", "Owls that nap recall more."
EXPORTS = {
    "ris": """1.
TY  - JOUR
T1  - Sleep and <i>memory</i>
  in owls
A1  - Li, Wei
A1  - Müller, Jo
Y1  - 2020//
JF  - Night Studies
N2  - Owls that nap recall more.
KW  - sleep
owls
DO  - https://doi.org/10.1000/owl
ER  -

Link to the Ovid Full Text or citation: http://example.org/1

""",
    "ovid without types": """<1>
UI  - 7
TI  - Sleep and memory in owls
AU  - Li, Wei
AU  - Müller, Jo
SO  - Night Studies
YR  - 2020
AB  - Owls that nap recall more.
MH  - sleep
MH  - owls
DO  - 10.1000/owl

""",
    "embase text": """RECORD 1
TITLE
  Sleep and memory in owls
AUTHOR NAMES
  Li, Wei;  Müller, Jo
SOURCE
  Night Studies
PUBLICATION YEAR
  2020
AUTHOR KEYWORDS
  sleep;  owls
ABSTRACT
  Owls that nap recall more.
DOI
  10.1000/owl

""",
    "medline": """PMID- 7
DP  - 2020 Nov 15
TI  - Sleep and memory
      in owls
LID - S01(17)9 [pii]
LID - 10.1000/owl [doi]
AB  - Owls that nap
      recall more.
FAU - Li, Wei
AU  - Li W
FAU - Müller, Jo
AU  - Müller J
JT  - Night Studies
OT  - sleep
MH  - owls

""",
    "web of science": """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Li, W
   Müller, J
AF Li, Wei
   Müller, Jo
TI Sleep and memory
   in owls
SO Night Studies
DE sleep;
   owls
AB Owls that nap recall more.
PY 2020
DI 10.1000/owl
ER

EF
""",
    "endnote": """%0 Journal Article
%A Li, Wei
%A Müller, Jo
%T Sleep and memory in owls
%J Night Studies
%D 2020
%K sleep
owls
%X Owls that nap recall more.
%R 10.1000/owl
""",
    "refworks": """RT Journal Article
SR 1
A1 Li, Wei;Müller, Jo
T1 Sleep and memory in owls
JF Night Studies
YR 2020
vo 3
K1 sleep;owls
AB Owls that nap recall more.
DO 10.1000/owl

""",
    "cochrane": """Record #1 of 2
ID: CN-00000007
AU: Li, Wei
AU: Müller, Jo
TI: Sleep and memory in owls
SO: Night Studies
YR: 2020
KY: sleep; owls
DOI: 10.1000/owl
AB: Owls that nap recall more.

""",
    "noteexpress": """{Reference Type}: Journal Article
{Title}: Sleep and memory in owls
{Author}: Li, Wei
{Author}: Müller, Jo
{Author Address}: Somewhere
{Journal}: Night Studies
{Year}: 2020
{Keywords}: sleep;;owls
{Abstract}: Owls that nap recall more.
{DOI}: 10.1000/owl

""",
    "cnki": """DataType: 1
Title-题名: Sleep and memory in owls
Author-作者: Li, Wei;Müller, Jo;
Source-刊名: Night Studies
PubTime-出版时间: 2020-01-15 16:54
Keyword-关键词: sleep;owls
Summary-摘要: <正>Owls that nap recall more.
DOI-DOI: 10.1000/owl
""",
    "cssci": """【来源篇名】Sleep and memory in owls
【来源作者】Li, Wei/Müller, Jo
【期    刊】Night Studies
【年代卷期】2020,42(1):69-79
【关 键 词】sleep/owls
【文　摘】Owls that nap recall more.
【DOI】10.1000/owl
【参考文献】
1.某某.猫头鹰.2010
-----------------------------------------------------------------------
""",
    "bibtex": r"""@ARTICLE{Li2020,
Author={Li, Wei and M{\"u}ller, Jo},
title={Sleep and {memory}
  in owls},
journal="Night Studies", year=2020, doi={10.1000/owl},
funding={one}, funding={two},
author_keywords={sleep;  owls}, abstract={Owls that \emph{nap} recall more.},
}
""",
}
ONE_FILE = {
    "wos.txt": "PT\tAU\tTI\tSO\tDE\tID\tAB\tPY\tDI\tUT\n"
    f"J\tLi, Wei; Müller, Jo\t{TITLE}\tNight Studies\tsleep\towls\t{ABSTRACT}\t2020\t10.1000/owl\tWOS:1\t\n",
    "zotero.csv": "Key,Publication Year,Author,Title,Publication Title,DOI,Abstract Note,Manual Tags\n"
    f'K1,2020,"Li, Wei; Müller, Jo",{TITLE},Night Studies,10.1000/owl,{ABSTRACT},sleep; owls\n',
    "embase.csv": f'TITLE,{TITLE}\nAUTHOR NAMES,"Li, Wei","Müller, Jo"\nSOURCE TITLE,Night Studies\n'
    f"PUBLICATION YEAR,2020\nAUTHOR KEYWORDS,sleep,owls\nABSTRACT,{ABSTRACT}\nDOI,10.1000/owl\n",
    "cnki.xls": "<html><table><tr><td>Title-题名<td>Author-作者<td>Source-文献来源<td>Keyword-关键词"
    f"<td>Summary-摘要<td>Year-年<td>DOI-DOI<tr><td>{TITLE}<td>Li, Wei;Müller, Jo;<td>Night Studies"
    f"<td>sleep;;owls<td>{ABSTRACT}<td>2020<td>10.1000/owl</table>",
    "csl.json": f"""[{{"title": "{TITLE}", "abstract": "{ABSTRACT}", "container-title": "Night Studies",
    "author": [{{"family": "Li", "given": "Wei"}}, {{"family": "Müller", "given": "Jo"}}],
    "issued": {{"date-parts": [[2020, 3]]}}, "DOI": "10.1000/owl", "keyword": "sleep, owls"}}]""",
    "endnote.xml": f"""<?xml version="1.0"?><xml><records><record><contributors><authors>
    <author><style>Li, Wei</style></author><author>Müller, Jo</author></authors></contributors>
    <titles><title><style>{TITLE}</style></title><secondary-title>Night Studies</secondary-title></titles>
    <keywords><keyword>sleep</keyword><keyword>owls</keyword></keywords><dates><year>2020</year></dates>
    <abstract>{ABSTRACT}</abstract><electronic-resource-num>10.1000/owl</electronic-resource-num>
    </record></records></xml>""",
    "pubmed.xml": f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal>
    <JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Night Studies</Title></Journal>
    <ArticleTitle>Sleep and <i>memory</i> in owls</ArticleTitle>
    <Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract><AuthorList>
    <Author><LastName>Li</LastName><ForeName>Wei</ForeName></Author>
    <Author><LastName>Müller</LastName><ForeName>Jo</ForeName></Author></AuthorList></Article>
    <KeywordList><Keyword>sleep</Keyword><Keyword>owls</Keyword></KeywordList></MedlineCitation>
    <PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/owl</ArticleId></ArticleIdList></PubmedData>
    </PubmedArticle></PubmedArticleSet>""",
}


def pdf(*lines):
    shown = b" ".join(b"(%s) Tj 0 -14 Td" % line.encode() for line in lines)
    stream = b"BT /F 12 Tf 50 700 Td %s ET" % shown
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F %s>>>>>>"
        % font,
        b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
        b"<</Title(Microsoft Word - draft3.doc)>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R/Info 5 0 R>>\n%%EOF"


def typeset(*lines, title="", private=False):
    """A PDF of (size, text), in a font that maps its codes to any characters, or else to `private` ones."""
    characters = sorted(set("".join(text for _, text in lines)))
    codes = {c: ord(c) if c.isascii() else 128 + number for number, c in enumerate(characters)}
    meant = {code: chr(0xE000 + code) if private else c for c, code in codes.items()}
    pairs = " ".join(f"<{code:02x}> <{c.encode('utf-16-be').hex()}>" for code, c in meant.items())
    # The size is in the matrix, as most typesetters put it.
    shown = (
        f"BT /F 1 Tf {size} 0 0 {size} 30 {760 - 32 * n} Tm <{bytes(map(codes.get, text)).hex()}> Tj ET"
        for n, (size, text) in enumerate(lines)
    )
    streams = ("\n".join(shown), f"begincmap {len(codes)} beginbfchar {pairs} endbfchar endcmap")
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 800]/Contents 6 0 R/Resources<</Font<</F 4 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 7 0 R>>",
        f"<</Title({title})>>",
        *(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream" for stream in streams),
    ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 5 0 R>>\n%%EOF".encode()


def scan(*lines, kind="PNG", font=None):
    """A picture of (size, text)."""
    picture, output = Image.new("L", (800, 400), "white"), io.BytesIO()
    for number, (size, text) in enumerate(lines):
        face = ImageFont.truetype(font, size) if font else ImageFont.load_default(size)
        ImageDraw.Draw(picture).text((30, 30 + 70 * number), text, font=face)
    picture.save(output, kind)
    return output.getvalue()


def mail(subject, text, *, attachment=None):
    message = EmailMessage()
    message["From"], message["To"] = '"Li, Wei" <li@example.org>', "jo@example.org"
    message["Subject"], message["Date"] = subject, "Fri, 03 Jan 2020 10:30:00 +0800"
    message.set_content(text)
    message.add_alternative(f"<p>{text}", subtype="html")
    if attachment:
        message.add_attachment(attachment, "application", "pdf", filename="a.pdf")
    return message.as_bytes()


def slides():
    show, output = pptx.Presentation(), io.BytesIO()
    first, second = (show.slides.add_slide(show.slide_layouts[n]) for n in (0, 6))
    first.shapes.title.text, first.notes_slide.notes_text_frame.text = TITLE, "Speak slowly."
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = ABSTRACT
    second.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "猫头鹰"
    show.save(output)
    return output.getvalue()


def word_file():
    document = docx.Document()
    document.add_heading("租赁合同", 0)
    paragraph = document.add_paragraph("押金")
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>三个月</w:t></w:r></w:ins>"))
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>两个月</w:delText></w:r></w:del>"))
    document.add_table(1, 1).cell(0, 0).text = "违约金"
    output = io.BytesIO()
    document.save(output)
    return output.getvalue()


def workbook(**sheets):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return output.getvalue()


def zipped(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def ods_row(*cells, repeated=1):
    filled = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
        for cell in cells
    )
    # As LibreOffice pads a row whose columns are styled.
    padding = '<table:table-cell table:number-columns-repeated="1000"/>'
    return f'<table:table-row table:number-rows-repeated="{repeated}">{filled}{padding}</table:table-row>'


def ods(*rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "table", "text"))
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Papers">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )
