"""DuckDB's errors in T-SQL's terms. Its own quote the translation, and advise DuckDB's SQL."""

import re

_WORDINGS = {
    r"Invalid Input Error: Division by zero.*": (
        "Divide by zero error encountered. Divide by NULLIF(divisor, 0) to get NULL instead."
    ),
    r"Invalid Input Error: More than one row returned by a subquery.*": (
        "A subquery that is used as a value returned more than 1 value. "
        "Give it TOP 1 or an aggregate, or compare with IN."
    ),
    r"Out of Range Error: Overflow in.*": "Arithmetic overflow error. CAST an operand to float.",
    r"Conversion Error: Could not convert string ['\"](.*?)(?: \(no integer\))?['\"] to .*": (
        r"Conversion failed when converting '\1' to a number. TRY_CAST gives NULL instead."
    ),
    r"Conversion Error: [^\"]*timestamp[^\"]*\"(.*)\?\".*": (
        r"Conversion failed when converting '\1' to a date or time. TRY_CAST gives NULL instead."
    ),
}


def reworded(message: str) -> str:
    message = message.partition("\n\nLINE ")[0]
    for pattern, wording in _WORDINGS.items():
        message = re.sub(pattern, wording, message, flags=re.DOTALL)
    return message
