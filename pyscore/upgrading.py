"""Bringing a workspace of an older format up to date, before its first use."""

from pyscore.loading.upgrade import upgrade_tables
from pyscore.registry.registry import Registry
from pyscore.training.renewal import renew_models
from pyscore.warehouse import version
from pyscore.warehouse.folder import Folder


def upgrade(folder: Folder) -> None:
    with folder.changing():
        if version.may_need_upgrade(folder.path):  # unless another command has done it meanwhile
            upgrade_tables(folder)
            renew_models(Registry(folder))
            version.record_upgraded(folder.path)
