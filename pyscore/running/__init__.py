"""The main job, from dumps to the report."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TYPE_CHECKING

from pyscore.dumps.snapshots import Snapshot
from pyscore.learning.catalog import recipe_of
from pyscore.loading.build import build
from pyscore.reporting.status import Status
from pyscore.warehouse.archive.plan import Request
from pyscore.warehouse.folder import Folder

if TYPE_CHECKING:
    from collections.abc import Callable

    from pyscore.registry.registry import Registry


def run(
    folder: Folder,
    registry: Callable[[], Registry],
    found: list[Snapshot],
    replace: bool,
    model: str | None,
    target: str | None,
) -> Status:
    if model is not None:
        recipe_of(model)  # A mistyped name is refused before the long part.
    with folder.changing():
        # A small build keeps one core busy, so another loads what learning needs meanwhile.
        with ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(lambda: import_module("pyscore.running.learning").prepare())
            build(folder, request=Request(found, replace))
        from pyscore.running.learning import learn_and_report

        return learn_and_report(registry(), model, target)
