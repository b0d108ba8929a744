import shutil

import pytest

from pyscore import Workspace


@pytest.fixture(scope="module")
def sites(all_sites, tmp_path_factory):
    """A copy of the warehouse, which a module's tests share. Each evaluates what it reads."""
    path = tmp_path_factory.mktemp("evaluated")
    shutil.copy(all_sites.warehouse_path, path)
    return Workspace(path, quiet=True)
