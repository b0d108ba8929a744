"""Recording a decision on a question as it stands."""

from pyscore.desk.gate import Gate
from pyscore.desk.shelf import FILE, Shelf
from pyscore.errors import PyscoreError, WarehouseHeld
from pyscore.warehouse import decisions
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.sites import one_site

SECONDS_OF_PATIENCE = 3600


class NoSuchQuestion(PyscoreError):
    pass


def decide(
    folder: Folder,
    site: str,
    question_id: int,
    decision: str,
    gate: Gate | None = None,
    seen: str = "",
) -> int:
    """The desk passes its `gate`: its reviewer saw the state `seen`, or else the shelf's."""
    if decision not in decisions.DECISIONS:
        raise PyscoreError(
            f"There is no decision {decision!r:.40}. "
            f"Choose one of: {', '.join(decisions.DECISIONS)}."
        )
    has_shelf = (folder.path / FILE).exists() and (folder.path / decisions.FILE).exists()
    state = Shelf(folder.path).state_of(site, question_id) if has_shelf else None
    if state is None or gate is None:
        try:
            with (gate or Gate(folder)).entered(0 if state else SECONDS_OF_PATIENCE):
                state = _state_of(folder, site, question_id)
        except WarehouseHeld:
            if state is None:
                raise
    return decisions.record(folder.path, site, question_id, decision, seen or state)


def _state_of(folder: Folder, site: str, question_id: int) -> str:
    with folder.connect() as connection:
        query = (
            "select state from intermediate.int_review_states where site = ? and question_id = ?"
        )
        found = connection.execute(query, [one_site(connection, site), question_id]).fetchall()
        if not found:
            raise NoSuchQuestion(
                f"{site} has no question {question_id}. Check the id and the site."
            )
        decisions.start_from(connection, folder.path)
    return str(found[0][0])
