"""Plain words for the ways in which a build fails through no fault of its SQL."""

import re
from typing import TYPE_CHECKING

from pyscore.dumps.streams import ROW_TOO_LONG
from pyscore.errors import PyscoreError

if TYPE_CHECKING:
    from pyscore.dumps.parts import Part

# These mark the messages that `pyscore build` shows alone, without dbt's words around them.
PROGRESS = "pyscore: "
REFUSED = "Refused: "

_ROW_PROBLEMS = {
    r"Invalid unicode|not utf-8": "is not UTF-8 text. Save the file as UTF-8",
    r"Maximum line size|does not support a full read": ROW_TOO_LONG,
    r"Expected Number of Columns: (\d+) Found: (\d+)": (
        "does not have the header's {0} values, so it is cut short or wrongly quoted. "
        "Export the file again, or correct the row"
    ),
    r"unterminated quote": (
        "has a quoted value that is not closed, so it is cut short or wrongly quoted. "
        "Export the file again, or correct the row"
    ),
}


def explain(error: BaseException, part: Part | None) -> str | None:
    """What went wrong while `part` was being read, and the remedy; None if it is not known."""
    text = str(error)
    if isinstance(error, PyscoreError):
        return text
    if re.search("No space left on device|Disk quota exceeded|File too large", text):
        return (
            "The disk is full. What was built before is intact. Free some space, or move the "
            f"workspace to a larger disk, then run the command again.\n{text.splitlines()[0]}"
        )
    if text.startswith("Out of Memory Error"):
        return (
            "The build ran out of memory or temporary disk. Raise PYSCORE_MEMORY, lower "
            f"PYSCORE_THREADS or free some disk, then try again.\n{text.splitlines()[0]}"
        )
    if "pyscore_loader does not exist" in text:
        return "This dbt project is of an older release. Run `pyscore build` here to upgrade it."
    if isinstance(error, OSError):
        return text
    if part is None:
        return None
    file = part.label
    if isinstance(error, UnicodeError):
        return f"{file} is cut short or wrongly encoded ({text}). Save it as UTF-8."
    line = re.search(r"CSV Error on Line: (\d+)", text)
    for pattern, problem in _ROW_PROBLEMS.items():
        if match := re.search(pattern, text):
            row = f"row {int(line[1]) - part.lines_above:,}" if line else "a row"
            return f"{file}: {row} {problem.format(*match.groups())}."
    return f"{file} cannot be read: {text.splitlines()[0]}\nFetch or export it again."
