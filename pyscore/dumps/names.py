"""What the names of files and folders say: the table, the site, the date."""

import re
from datetime import date
from pathlib import PurePath

TABLES = ("posts", "users", "votes", "comments", "badges", "post_history", "post_links", "tags")
FORMATS = {"xml": "xml", "csv": "csv", "tsv": "csv", "parquet": "parquet", "json": "api"}
FORMATS |= dict.fromkeys(("jsonl", "ndjson"), "api")
SETTINGS_FILE = "snapshot.json"

_ENDINGS = re.compile(
    r"(?:\.(?P<format>xml|csv|tsv|parquet|json|jsonl|ndjson))?"
    r"(?:\.(?P<packing>gz|bz2|xz|(?:7z\.|zip\.)*(?:7z|zip)))?(?:\.(?P<volume>\d{3}))?$",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_PERIOD = r"20\d\d(?:[-_. ]?(?:\d\d?|Q[1-4])){0,2}"
_HOST = re.compile(r"(?:[a-z0-9]+\.)+(?:com|net)(?![a-z0-9])", re.IGNORECASE)
_TABLE = re.compile(
    r"(?:^|[-.])(posts?[ _-]?(?:history|links)|posts|users|votes|comments|badges|tags)"
    r"(?: ?\(\d+\))?$",
    re.IGNORECASE,
)


def _ending(name: str, part: str) -> str:
    match = _ENDINGS.search(name)
    return ((match and match[part]) or "").lower()


def stem(name: str) -> str:
    return _ENDINGS.sub("", PurePath(name).name)


def format_of(name: str) -> str | None:
    return FORMATS.get(_ending(name, "format"))


def packing_of(name: str) -> str:
    """The outermost compression or archive format, or ''."""
    return _ending(name, "packing").rpartition(".")[2]


def volume_of(name: str) -> int:
    """The number of one volume of a split archive, or 0."""
    return int(_ending(name, "volume") or 0)


def is_archive(name: str) -> bool:
    return packing_of(name) in ("7z", "zip")


def is_data(name: str) -> bool:
    """Whether a file of this name may hold tables. Editors' and systems' side files do not."""
    name = PurePath(name).name
    if name.startswith((".", "~$")) or name == SETTINGS_FILE:
        return False
    return is_archive(name) or format_of(name) is not None


def table_of(name: str) -> str | None:
    """The table that a name such as `PostHistory.xml` or `stackoverflow.com-Votes.7z` gives."""
    match = _TABLE.search(stem(name))
    if match is None:
        return None
    return next((table for table in TABLES if squeeze(table) == squeeze(match[1])), None)


def is_dump_name(name: str) -> bool:
    """Whether a table's file is named as in a dump, with at most the host in front."""
    match = _TABLE.search(stem(name))
    return match is not None and (match.start() == 0 or host_in(name) is not None)


def squeeze(name: str) -> str:
    """One spelling for `OwnerUserId`, `owner_user_id` and `Owner User ID`."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def date_in(name: str) -> date | None:
    match = _DATE.search(name)
    try:
        return date(*map(int, match.groups())) if match else None
    except ValueError:
        return None


def host_in(name: str) -> str | None:
    match = _HOST.search(_DATE.sub("", name))
    return match[0].lower() if match else None


def without_period(name: str) -> str:
    """`beer` for `beer-2020`, `beer_2020-05` and `beer (1)`."""
    return re.sub(rf"(?:[-_. ]{_PERIOD})?(?: ?\(\d+\))?$", "", name, flags=re.IGNORECASE)


def site_in(name: str) -> str:
    """`beer` for `beer.stackexchange.com` and for `beer-2020-05-31`; '' for a date or a period."""
    if re.fullmatch(_PERIOD, name, re.IGNORECASE):
        return ""
    if host := host_in(name):
        return re.sub(r"(\.stackexchange)?\.(com|net)$", "", host)
    return _DATE.sub("", name).strip("-_. ") if date_in(name) else name
