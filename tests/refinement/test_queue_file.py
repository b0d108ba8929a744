import pytest

from pyscore.errors import PyscoreError
from pyscore.refinement.queue_file import parse


@pytest.mark.parametrize(
    "content",
    [
        b"7\n1234\n",
        b"\xef\xbb\xbf7\r\n\r\n 1234 \r\n",
        "7\r\n1234\r\n".encode("utf-16"),
        b"7\r1234",
        b'"7"\n"1,234"\n',
        b"7.0\n1234.0\n",
        b"# flagged today\n7,,\n1234,,\n",
        b"https://beer.stackexchange.com/questions/7/ale-or-lager#9\nhttps://x.org/q/1234/55\n",
        b'"Post Link","Score"\n"7","3"\n"1234","-1"\n',
        b",question_id\n0,7\n1,1234\n",
        b"id,question_id\n1,7\n2,1234\n",
        b"Queue of May;\n\nTitle;Question ID\ncaf\xe9, 1;7\n;\nb;1234\n",
        b'Id\tTitle\n7\t"two\nlines"\n1234\tb\n',
    ],
)
def test_queue_reads_the_same_however_it_was_saved(content):
    assert parse(content, "queue.csv") == [(None, 7), (None, 1234)]


def test_site_column_is_read():
    assert parse(b"site,question_id\nai,1\nbeer,1\n", "q") == [("ai", 1), ("beer", 1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no question ids"),
        (b"question_id\n", "holds no question ids"),
        (b"7\nseven\n", "line 2: 'seven' is not a question id"),
        (b"7,100\n8,250\n", "line 1 has several values"),
        (b"7\n#N/A\n", "line 2"),
        (b"id,title\n7,a\n,b\n", "line 3"),
        (b"id\n1.23E+07\n", "line 2"),
        (b"id\n1,234\n", "line 2 has more values"),
        (b'id,title\n7,"open\n8,b\n', "cannot be read as a table"),
        (b"9" * 30, "not a question id"),
        (b"PK\x03\x04", "Save the queue as CSV"),
    ],
)
def test_unclear_queue_is_refused_with_its_place(content, message):
    with pytest.raises(PyscoreError, match=f"queue.csv.*{message}"):
        parse(content, "queue.csv")
