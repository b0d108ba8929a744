"""The nodes that a command's build can leave out, because nothing has affected them."""

from pyscore.warehouse.building.models import SNAPSHOTS, Built, Model
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.quoting import identifier


def current(connection: Connection, project_digest: str) -> dict[str, Model]:
    """The models that are in the warehouse as these very files describe them."""
    found = connection.execute(
        "select table_schema, table_name from information_schema.tables"
    ).fetchall()
    relations = {f"{identifier(schema)}.{identifier(table)}" for schema, table in found}
    return {
        name: model
        for name, model in Built(connection).models.items()
        if model.project == project_digest and model.relation in relations
    }


def unaffected(connection: Connection, project_digest: str, *, may_load: bool) -> list[str]:
    """dbt selectors. A user's own model is never among them, since it may read anything."""
    built, names = Built(connection), []
    for name, model in current(connection, project_digest).items():
        is_fixed = model.kind == "seed" or "loading" in model.tags
        if name == SNAPSHOTS or model.grows_by:
            is_fixed = not may_load and not built.behind([name, *built.ancestors(name)])
        elif model.kind == "table":
            is_fixed = False
        names += [f"package:pyscore,{name}"] if is_fixed else []
    return names
