"""One dump, rewritten in every form that users have, gives the tables of the original."""

import csv
import datetime
import gzip
import io
import random
import re
import zipfile
from xml.dom import minidom

import py7zr
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from lxml import etree

from tests import sites

DAY = sites.LATEST
TABLES = ("posts", "votes", "post_history", "badges")
INVENTED = "".join(
    f'  <row Id="{number}" PostTypeId="1" CreationDate="2025-06-01T01:00:00.100" '
    'OwnerUserId="-1" Title="Invented" />\r\n'
    for number in (1000000001, 1000000010)
)


def each(change, encoding="utf-8", name=lambda name: name):
    return lambda files: {name(n): change(text).encode(encoding) for n, text in files.items()}


def shuffled(text):
    lines = text.splitlines(keepends=True)
    return "".join([*lines[:2], *random.Random(0).sample(lines[2:-1], len(lines) - 3), lines[-1]])


def piped_tags(text):
    def piped(match):
        return ' Tags="|' + "|".join(re.findall("&lt;(.*?)&gt;", match[1])) + '|"'

    return re.sub(' Tags="([^"]+)"', piped, text)


def in_2024_q1(text):
    text = text.replace("  <row", "<row").replace('encoding="utf-8"', 'encoding="utf-16"')
    return text.replace("&#xA;", "&#x0A;&#x0E;").replace("&#xD;", "&#x0D;&#x00;")


def resaved(text):
    pretty = minidom.parseString(text.encode()).toprettyxml(indent="\t")
    return pretty if "&#10;" in pretty else etree.tostring(etree.fromstring(text.encode())).decode()


def wrapped_late(text):
    """Only the last row is laid out differently, as after one edit by hand."""
    before, _, last = text.rpartition("<row ")
    return before + "<!-- mended -->\n<row\n   " + re.sub(r'Id="(\d+)"', r"Id = '\1'", last)


def seven(files, method=py7zr.FILTER_BZIP2):
    with py7zr.SevenZipFile(packed := io.BytesIO(), "w", filters=[{"id": method}]) as archive:
        for name, content in files.items():
            archive.writestr(content, name)
    return packed.getvalue()


def volumes(files):
    packed = seven(files)
    size = len(packed) // 3 + 1
    return {f"site.7z.00{n + 1}": packed[n * size : (n + 1) * size] for n in range(3)}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"../../outside/{name}", content)
            archive.writestr(f"__MACOSX/._{name}", "resource fork")
    return {"site.zip": packed.getvalue()}


def table_of(text):
    rows = [dict(row.attrib) for row in etree.fromstring(text.encode())]
    header = sorted({name for row in rows for name in row}, reverse=True)
    return header, [[row.get(name, "") for name in header] for row in rows]


def delimited(ending=".csv", *, name=str, value=lambda n, v: v, above="", encoding="utf-8", **form):
    def written(text):
        header, rows = table_of(text)
        writer = csv.writer(out := io.StringIO(above, newline=""), **form)
        out.seek(len(above))
        writer.writerow(map(name, header))
        writer.writerows([value(n, v) for n, v in zip(header, row, strict=True)] for row in rows)
        return out.getvalue()

    return each(written, encoding, lambda name: name.replace(".xml", ending))


def dates_as(spelling):
    def value(name, text):
        is_date = name.endswith("Date") and text
        return datetime.datetime.fromisoformat(text).strftime(spelling) if is_date else text

    return value


def as_pandas_writes(name, text):
    if name == "Tags" and text:
        return str(re.findall("<(.*?)>", text))
    return f"{text}.0" if name.endswith(("Id", "Count")) and text else text


def parquet(files):
    def column(name, texts):
        values = pa.array([text or None for text in texts], pa.string())
        if name == "Tags":
            return pa.array([re.findall("<(.*?)>", text) or None for text in texts])
        if name.endswith("Date"):
            return values.cast(pa.timestamp("ms")).cast(pa.timestamp("ms", "Asia/Tokyo"))
        return values.cast(pa.float64()) if name.endswith("Id") else values

    written = {}
    for name, text in files.items():
        header, rows = table_of(text)
        columns = {n: column(n, c) for n, c in zip(header, zip(*rows, strict=True), strict=True)}
        pq.write_table(pa.table(columns), out := io.BytesIO())
        written[name.replace(".xml", ".parquet")] = out.getvalue()
    return written


plain = each(str)
FORMS = {
    "original": plain,
    "lower-case names, empty numbers, date-only votes": each(
        lambda text: re.sub(r'(VoteTypeId=.*)T00:00:00.000"', r'\1"', text).replace(
            'PostTypeId="1"', 'PostTypeId="1" ParentId=""'
        ),
        name=str.lower,
    ),
    "UTF-16 with illegal references": each(in_2024_q1, "utf-16"),
    "licence comment, unsorted, piped tags, invented posts": each(
        lambda text: (
            piped_tags(shuffled(text))
            .replace("?>", '?>\n<!--\n  Licence: <row Id="9" />\n-->', 1)
            .replace("</posts>", INVENTED + "</posts>\n")
        )
    ),
    "UTF-16 with no byte order mark": each(in_2024_q1, "utf-16-le"),
    "unknown attributes": each(lambda text: text.replace(" />", ' Novel="1" />')),
    "re-saved by an editor": each(resaved),
    "one row wrapped by hand": each(wrapped_late),
    "on one line": each(lambda text: re.sub(r"\s*\n\s*", "", text)),
    "LZMA2": lambda files: {"site.7z": seven(plain(files), py7zr.FILTER_LZMA2)},
    "one archive a table": lambda files: {
        f"stackoverflow.com-{name[:-4]}.7z": seven({name: content})
        for name, content in plain(files).items()
    },
    "volumes": lambda files: volumes(plain(files)),
    "archive in an archive": lambda files: {
        "site.7z": seven({"readme.txt": b"Terms", "inner.7z": seven(each(wrapped_late)(files))})
    },
    "archive beside its files": lambda files: plain(files) | {"site.7z": seven(plain(files))},
    "zip": lambda files: zipped(plain(files)),
    "gzip": lambda files: {f"{n}.gz": gzip.compress(c) for n, c in plain(files).items()},
    'it\'s {{ a }} "café" [1] *': parquet,
    "zipped Parquet": lambda files: zipped(parquet(files)),
    "CSV in snake_case": delimited(name=lambda n: re.sub("(?<=[a-z])(?=[A-Z])", "_", n).lower()),
    "CSV from pandas": delimited(value=as_pandas_writes, lineterminator="\r\n"),
    "TSV in UTF-16": delimited(".tsv", delimiter="\t", encoding="utf-16", name=str.upper),
    "semicolons under a title, day first": delimited(
        above="My export\r\n\r\n",
        delimiter=";",
        encoding="utf-8-sig",
        quoting=csv.QUOTE_ALL,
        value=dates_as("%d.%m.%Y %H:%M:%S.%f"),
    ),
    "rows ended both ways, and blank lines": lambda files: {
        name: content.replace(b"\x00", b"\n \n", 9).replace(b"\x00", b"\r\n")
        for name, content in delimited(lineterminator="\x00", quoting=csv.QUOTE_ALL)(files).items()
    },
    "month first": delimited(value=dates_as("%m/%d/%y %H:%M:%S.%f")),
}


def load_forms(snapshot, workspace, folder, change=str):
    """Each form as a site of its own, in one build."""
    files = {}
    for name in ("Posts", "Votes", "PostHistory", "Badges"):
        lines = change((snapshot / f"{name}.xml").read_bytes().decode("utf-8-sig"))
        lines = lines.splitlines(keepends=True)
        files[f"{name}.xml"] = "".join(lines[:-1][:400] + lines[-1:])
    for site, form in FORMS.items():
        (folder / site / DAY).mkdir(parents=True)
        for name, content in form(files).items():
            (folder / site / DAY / name).write_bytes(content)
    workspace.add(folder)
    return workspace


@pytest.fixture(scope="module")
def loaded(dumps, new_workspace, tmp_path_factory):
    def as_published(text):
        return re.sub(r"<!--.*-->\r\n", "", text).replace(" the ", " thé كلمة ")

    folder = tmp_path_factory.mktemp("forms")
    return load_forms(dumps / "thin" / DAY, new_workspace(), folder, as_published)


def assert_same_as_original(loaded, form, posts):
    def blanks_as_null(contents):
        return [[value or None for value in row] for rows in contents.values() for row in rows]

    original, rewritten = (loaded.contents(site, TABLES) for site in ("original", form))
    assert len(original["posts"]) == posts
    # A CSV file cannot tell empty text from none.
    is_xml = not loaded.rows(
        "select 1 from raw.raw_snapshots where site = ? and posts_file not ilike '%.xml%'", form
    )
    if is_xml:
        assert rewritten == original, form
    assert blanks_as_null(rewritten) == blanks_as_null(original), form
    assert loaded.rows("select is_whole from raw.raw_snapshots where site = ?", form) == [(True,)]


@pytest.mark.parametrize("form", list(FORMS)[1:])
def test_form_gives_the_tables_of_the_original(loaded, dumps, form):
    assert_same_as_original(loaded, form, sites.post_count(dumps / "thin"))


def test_every_form_of_a_real_dump_gives_the_tables_of_the_original(data, new_workspace, tmp_path):
    loaded = load_forms(data / "dumps/arabic/2018-03-07", new_workspace(), tmp_path)
    for form in list(FORMS)[1:]:
        assert_same_as_original(loaded, form, 348)


def test_archives_leave_nothing_on_disk(loaded):
    assert not list(loaded.path.parent.rglob("outside"))
    assert not list(loaded.path.glob(".scratch/*"))


def test_awkward_text_is_decoded_as_lxml_does(workspace, write, posts_xml):
    pieces = ["&amp;", "amp;", "lt;", "&lt;", "&gt;", ">", "&quot;", "&apos;", "'", "#x41;", "\t"]
    pieces += ["&#38;", "&#x26;", "&#10;", "&#xD;", "&#x9;", "&#x1F37A;", "&#233;", "é", "\\", "/>"]
    pieces += [" Tags=", " Score=", " ", "{{ 1 }}", "\u2028", "\x85"]
    chosen = random.Random(0)
    texts = ["".join(chosen.choices(pieces, k=chosen.randrange(6))) for _ in range(3000)]
    for site, titles in {"quick": [t for t in texts if not t.endswith("=")], "lxml": texts}.items():
        rows = [
            f'<row Id="{n}" PostTypeId="1" CreationDate="2020-01-01" Title="{t}" Tags="|a|" />'
            for n, t in enumerate(titles)
        ]
        file = write(f"{site}/2020-02-01/Posts.xml", posts_xml(rows))
        workspace.add(file)
        assert workspace.rows(
            "select title, tags, score from staging.stg_posts where site = ? order by post_id", site
        ) == [(row.get("Title"), ["a"], None) for row in etree.parse(file).getroot()]


def test_surrogate_references_make_one_character(workspace, write, posts_xml):
    row = '<row Id="1" PostTypeId="1" CreationDate="2020-01-01" Title="&#xD83C;&#xDF7A;!" />'
    workspace.add(write("site/Posts.xml", posts_xml([row])))
    assert workspace.rows("select title from staging.stg_posts") == [("🍺!",)]
