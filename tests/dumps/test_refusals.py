"""Bad input is refused by file and row, and leaves the workspace as it was."""

import bz2
import gzip
import io
import zipfile

import py7zr
import pytest

from pyscore.errors import PyscoreError

ROW = '<row Id="50" PostTypeId="1" CreationDate="2020-01-03T00:00:00.000" {}/>'
HEADER = "Id,CreationDate,Title\n"
ENCRYPTED = "^(?!.*corrupt).* is encrypted. Unpack .* password"
BOMB = (
    '<?xml version="1.0"?>\n<!DOCTYPE posts [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n'
    '<posts>\n<row Id="1" Title="&b;" />\n</posts>'
)


def seven(text, method=py7zr.FILTER_BZIP2, **options):
    packed = io.BytesIO()
    filters = None if options else [{"id": method}]
    with py7zr.SevenZipFile(packed, "w", filters=filters, **options) as archive:
        archive.writestr(text, "Posts.xml")
    return packed.getvalue()


def flipped(packed, position=200):
    return packed[:position] + bytes([packed[position] ^ 1]) + packed[position + 1 :]


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("Posts.xml", content)
    return packed.getvalue()


def marked_encrypted(packed):
    """Python writes no encrypted zip, so this sets the flag in both of an entry's headers."""
    marked = bytearray(packed)
    marked[6] |= 1
    marked[packed.rindex(b"PK\x01\x02") + 8] |= 1
    return bytes(marked)


def with_row(row):
    return lambda xml: xml([*range(1, 41), row, 60])


def whole(xml):
    return xml(range(1, 200))


CASES = {
    "cut within a row": ("Posts.xml", lambda xml: xml(range(1, 41))[:-30], "cut short at row 40"),
    "cut between rows": ("Posts.xml", lambda xml: xml(range(1, 41))[:-8], "cut short at row 41"),
    "empty": ("Posts.xml", lambda xml: "", "is empty"),
    "no rows": ("Posts.xml", lambda xml: xml([]), "holds no posts"),
    "two files joined": ("Posts.xml", lambda xml: whole(xml) * 2, "broken at row 200"),
    "half a row": ("Posts.xml", with_row('<row Id="50" PostTy'), "broken at row 41"),
    "attribute twice": ("Posts.xml", with_row(ROW.format('Score="1" Score="2" ')), "row 41"),
    "stray ampersand": ("Posts.xml", with_row(ROW.format('Title="R&D" ')), "row 41"),
    "bad number": ("Posts.xml", with_row(ROW.format('Score="1.5" ')), 'row 41, score is "1.5"'),
    "bad date": (
        "Posts.xml",
        with_row(ROW.format('ClosedDate="2020-13-01" ')),
        "row 41, closed_date .* not a date",
    ),
    "no id": ("Posts.xml", with_row(ROW.format("").replace('Id="50" ', "")), "41, post_id is miss"),
    "id twice": (
        "Posts.xml",
        with_row(ROW.format("").replace("50", "7")),
        "the row with the id 7 comes twice",
    ),
    "not UTF-8": (
        "Posts.xml",
        lambda xml: with_row(ROW.format('Title="é" '))(xml)[1:].encode("latin-1"),
        "row 41 is not UTF-8",
    ),
    "entities": ("Posts.xml", lambda xml: BOMB, "DOCTYPE"),
    "overlong row": (
        "Posts.xml",
        with_row(ROW.format(f'Body="{"x" * 9_000_000}" ')),
        "limit of 8,000,000 bytes",
    ),
    "endless row": (
        "Posts.xml",
        lambda xml: with_row(ROW.format(f'Body="{"x" * 40_000_000}" '))(xml),
        "limit of 8,000,000 bytes",
    ),
    "7z cut short": ("site.7z", lambda xml: seven(whole(xml))[:-90], "corrupt or .* incomplete"),
    "7z corrupt": ("site.7z", lambda xml: flipped(seven(whole(xml))), "corrupt"),
    "7z with a wrong checksum": (
        "site.7z",
        lambda xml: seven(whole(xml), py7zr.FILTER_COPY).replace(b"Question 7", b"Question 8"),
        "checksum",
    ),
    "7z with a password": ("site.7z", lambda xml: seven(whole(xml), password="x"), ENCRYPTED),
    "7z with an encrypted index": (
        "site.7z",
        lambda xml: seven(whole(xml), password="x", header_encryption=True),
        ENCRYPTED,
    ),
    "zip with a password": (
        "site.zip",
        lambda xml: marked_encrypted(zipped(whole(xml))),
        ENCRYPTED,
    ),
    "volume missing": ("site.7z.002", lambda xml: "", r"site\.7z\.001 is missing"),
    "zip bomb": ("site.zip", lambda xml: zipped(b" " * 101_000_000), "1,000 times"),
    "bzip2 bomb": (
        "Posts.xml.bz2",
        lambda xml: bz2.compress(whole(xml)[:-8].encode()) + bz2.compress(b"\n" * 10**6) * 150,
        "1,000 times",
    ),
    "gzip cut short": (
        "Posts.xml.gz",
        lambda xml: gzip.compress(whole(xml).encode())[:-4],
        "incomplete",
    ),
    "CSV cut in a row": (
        "Posts.csv",
        lambda xml: HEADER + "1,2020-01-01,a\n2,2020-01-0",
        "row 2 does not have the header's 3 values",
    ),
    "CSV cut in a quote": (
        "Posts.csv",
        lambda xml: HEADER + '1,2020-01-01,a\n2,2020-01-01,"b\nc',
        "row 2 has a quoted value that is not closed",
    ),
    "CSV with no dates": ("Posts.csv", lambda xml: "Id,Title\n1,a\n", "no creation_date column"),
    "CSV with no header": ("Posts.csv", lambda xml: "1,2020-01-01,a\n", "no header"),
    "ambiguous dates": ("Posts.csv", lambda xml: HEADER + "1,01/02/2020,a\n", "01/02/2020, and"),
    "dates both ways": (
        "Posts.csv",
        lambda xml: HEADER + "1,13/02/2020,a\n2,02/13/2020,b\n",
        "day first .* month first",
    ),
    "dates that a spreadsheet cut down": (
        "Posts.csv",
        lambda xml: HEADER + "1,26:05.4,a\n",
        'row 1, creation_date is "26:05.4"',
    ),
    "Parquet cut short": ("Posts.parquet", lambda xml: "PAR1", "cut short"),
    "API page cut short": ("page.json", lambda xml: '{"items": [{"question_id"', "cut short"),
    "API error": ("page.json", lambda xml: '{"error_id": 502}', "error reply"),
    "API item with no date": (
        "page.json",
        lambda xml: '{"items": [{"question_id": 1}]}',
        "item 1: creation_date is missing",
    ),
    "another site": ("Posts.xml", lambda xml: xml(range(1, 60), 2015), "not from the same site"),
    "too many gone": ("Posts.xml", lambda xml: xml(range(14, 60)), "lacks 13 of the 40 .*--whole"),
}


@pytest.fixture(scope="module")
def loaded(new_workspace, posts_xml, tmp_path_factory):
    file = tmp_path_factory.mktemp("good") / "Posts.xml"
    file.write_text(posts_xml(range(1, 41)))
    workspace = new_workspace()
    workspace.add(file, site="site", date="2020-02-01")
    return workspace


def state(workspace):
    links = {path: path.resolve() for path in workspace.dumps_path.rglob("*")}
    return links, workspace.contents("site"), workspace.rows("select * from raw.raw_snapshots")


@pytest.mark.parametrize("case", CASES)
def test_bad_file_is_refused_and_nothing_changes(loaded, write, posts_xml, case):
    name, content, message = CASES[case]
    before = state(loaded)
    with pytest.raises(PyscoreError, match=message) as refusal:
        loaded.add(write(name, content(posts_xml)), site="site", date="2020-03-01")
    assert name.removesuffix(".002") in str(refusal.value)
    assert state(loaded) == before


def test_refused_replacement_keeps_the_snapshot_it_would_replace(loaded, write, posts_xml):
    before = state(loaded)
    with pytest.raises(PyscoreError, match="cut short"):
        loaded.add(write("Posts.xml", whole(posts_xml)[:-99]), site="site", date="2020-02-01")
    assert state(loaded) == before
    assert loaded.pending() == []


def test_thirty_percent_may_vanish_and_whole_overrules_the_limit(workspace, write, posts_xml):
    write("site/2020-02-01/Posts.xml", posts_xml(range(1, 41)))
    workspace.add(write("site/2020-03-01/Posts.xml", posts_xml(range(13, 41))).parent.parent)
    workspace.add(write("site/2020-04-01/Posts.xml", posts_xml([40])), whole=True)
    assert workspace.rows("select count(*) from raw.raw_snapshots where is_whole") == [(3,)]


@pytest.mark.parametrize("is_last_to_arrive", [True, False])
def test_cut_off_export_is_no_whole_snapshot(workspace, write, posts_xml, is_last_to_arrive):
    dump = write("site/2020-02-01/Posts.xml", posts_xml(range(1, 400)))
    cut_off = write("site/2020-03-01/Posts.xml", posts_xml(range(1, 350)))
    first, second = (dump, cut_off) if is_last_to_arrive else (cut_off, dump)
    workspace.add(first)
    with pytest.raises(PyscoreError, match=r"2020-03-01/Posts.xml .* newest post .*--partial"):
        workspace.add(second)
    workspace.add(cut_off, whole=False)
    workspace.add(dump)
    wholes = workspace.rows("select is_whole from raw.raw_snapshots order by snapshot_date")
    assert wholes == [(True,), (False,)]
