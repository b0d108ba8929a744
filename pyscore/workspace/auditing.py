"""Checking that no feature reads the future."""

from typing import TYPE_CHECKING

from pyscore.workspace.base import WorkspaceBase

if TYPE_CHECKING:
    from pyscore.audit import Audit


class Auditing(WorkspaceBase):
    def audit(self, column: str | None = None) -> "Audit":
        """Follow every feature, as last built, down to the dumps' columns.

        `column` narrows it to one feature, one feature model, or any `model.column`. The result
        has `passed`, `leaks`, and the whole lineage as `lines` or `to_frame()`.
        """
        from pyscore.audit import audit

        with self.connect() as connection:
            return audit(connection, column)
