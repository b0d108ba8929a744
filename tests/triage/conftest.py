import shutil

import pytest


@pytest.fixture(scope="session")
def triaged(trained, shared_workspace):
    """`trained`, with `triage` trained, applied and replayed."""

    def prepare(workspace):
        shutil.copytree(trained.path, workspace.path, symlinks=True)
        workspace.train("triage")
        workspace.predict()
        workspace.evaluate(protocol="replay", per_day=2)

    return shared_workspace("north-triaged", prepare)
