"""Small workspaces that load through dbt in the test process."""

import shutil

import pytest

from pyscore import Workspace
from pyscore.loading.build import ONLY_LOADING, build
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.folder import Folder
from tests.inprocess import removing_with_no_features

TABLES = ("posts", "users", "votes", "comments", "badges", "post_history", "post_links", "tags")


class Loading(Workspace):
    def load(self):
        self.build(*ONLY_LOADING)

    def remove(self, *snapshot):
        with removing_with_no_features():
            super().remove(*snapshot)

    def rows(self, sql, *parameters):
        with self.connect() as connection:
            return connection.execute(sql, parameters).fetchall()

    def contents(self, site, tables=TABLES):
        """A site's rows, without what tells one site from another."""
        query = "select * exclude (site) from staging.stg_{} where site = ? order by all"
        with self.connect() as connection:
            return {
                table: connection.execute(query.format(table), [site]).fetchall()
                for table in tables
            }


@pytest.fixture(scope="module")
def new_workspace(quick_dbt, shared_workspace, tmp_path_factory):
    """Makes a workspace whose views are there already, and that has loaded nothing."""

    def prepare(workspace):
        build(Folder(workspace.path, quiet=True), ONLY_LOADING, Request(reads_inbox=False))

    def make():
        empty = shared_workspace("empty", prepare).path
        return Loading(shutil.copytree(empty, tmp_path_factory.mktemp("w") / "w"), quiet=True)

    return make


@pytest.fixture
def workspace(new_workspace):
    return new_workspace()


@pytest.fixture
def write(tmp_path):
    """`write('site/2020-01-01/Posts.csv', text or bytes)` returns the file's path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def posts_xml():
    """A Posts.xml of questions, asked an hour apart, or of the rows given as text."""

    def make(rows, year=2020):
        lines = [
            row
            if isinstance(row, str)
            else f'<row Id="{row}" PostTypeId="1" Title="Question {row}" '
            f'CreationDate="{year}-01-{1 + row // 24:02}T{row % 24:02}:00:00.000" />'
            for row in rows
        ]
        body = "".join(f"  {line}\r\n" for line in lines)
        return f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<posts>\r\n{body}</posts>'

    return make
