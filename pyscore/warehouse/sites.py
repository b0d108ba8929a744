"""The sites that a command works on, and whether their tables are up to date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pyscore.errors import PyscoreError
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection, has_table
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.quoting import literal

_OWN_DOMAINS = re.compile(r"(\w+\.)*(stackoverflow|serverfault|superuser|askubuntu|stackapps)")
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


@contextmanager
def reading(folder: Folder, *, read_only: bool = True) -> Iterator[Connection]:
    """The connection of every command that reads labels or features."""
    with folder.connect(read_only=read_only) as connection:
        warn_if_behind(folder, connection)
        yield connection


def warn_if_behind(folder: Folder, connection: Connection) -> None:
    if behind := Built(connection).sites_behind():
        folder.say(
            f"The labels and features of {', '.join(behind)} are behind the snapshots, and "
            "this uses them as they are. Run `pyscore build` to bring them up to date."
        )


def built_sites(connection: Connection) -> list[str]:
    query = "select distinct site from snapshots order by site"
    is_built = has_table(connection, "question_features") and (
        connection.execute("from build.progress where model = 'question_labels'").fetchall()
    )
    return [name for (name,) in connection.execute(query).fetchall()] if is_built else []


def chosen_sites(connection: Connection, site: str | Sequence[str] | None = None) -> list[str]:
    """The named sites, checked and sorted, or else every site."""
    sites = built_sites(connection)
    if not sites:
        raise PyscoreError(
            "The warehouse has no questions yet. "
            "Run `pyscore add PATH` on a dump, then `pyscore build`."
        )
    named = sorted({site} if isinstance(site, str) else set(site or sites))
    for name in named:
        if name not in sites:
            raise PyscoreError(f"There is no site {name!r}. Choose one of: {', '.join(sites)}.")
    return named


def one_site(connection: Connection, site: str | None) -> str:
    first, *others = chosen_sites(connection, site)
    if others:
        raise PyscoreError(f"Name a site with --site: {', '.join([first, *others])}.")
    return first


def host_of(connection: Connection, site: str) -> str | None:
    """The host that a snapshot names, else the one that the network would give a dump's name."""
    [(host, is_dump, is_synthetic)] = connection.execute(
        "select arg_max(host, snapshot_date), bool_or(is_whole), bool_or(is_synthetic) "
        f"from snapshots where site = {literal(site)}"
    ).fetchall()
    name = site.lower()
    if host:
        host = re.sub(r"^https?://|/$", "", host.lower())
    elif name.endswith((".com", ".net")):
        host = name
    elif _OWN_DOMAINS.fullmatch(name):
        host = f"{name}.com"
    elif name.endswith("mathoverflow"):
        host = f"{name}.net"
    elif is_dump and not is_synthetic:
        host = f"{name}.stackexchange.com"
    return host if host and _HOST.fullmatch(host) else None
