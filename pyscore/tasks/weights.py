"""Which of the shipped weights a site may start from."""

import pyarrow as pa

from pyscore.learning import shipped
from pyscore.tasks.targets import Target
from pyscore.tasks.triage import TARGET as TRIAGE_TARGET
from pyscore.warehouse.connection import Connection

# The weights were fitted on low quality, which these resemble.
SUITED = ("low_quality", "closed", "deleted", TRIAGE_TARGET)

_SOURCES = """
select distinct source
from known_rows
inner join question_labels using (question_id)
where site = ? and abs(epoch(asked_at) / 60 - minute) <= 2
"""


def weights_for(connection: Connection, site: str, target: Target) -> str | None:
    """Those that never saw the site. It is known by its rows, whatever its name."""
    if target.labels is not None or target.name not in SUITED:
        return None
    connection.register("known_rows", pa.table(shipped.known_rows()))
    sources = [source for (source,) in connection.execute(_SOURCES, [site]).fetchall()]
    if len(sources) > 1:
        return None
    return shipped.without(sources[0]) if sources else shipped.ALL
