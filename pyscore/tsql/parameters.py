"""Data Explorer's `##name:type?default##` parameters."""

import re
from collections.abc import Mapping

from pyscore.errors import PyscoreError
from pyscore.warehouse.quoting import literal

_PARAMETER = re.compile(
    r"##(?P<name>[A-Za-z]\w*)(?::(?P<type>[A-Za-z]+))?(?:\?(?P<default>.*?))?##(?!#)"
)
_STRING = r"'(?:[^']|'')*'"
_PIECE = re.compile(
    rf"(?P<comment>--.*|/\*[\s\S]*?\*/)|{_STRING}|\[[^\]]*\]|\"[^\"]*\"|{_PARAMETER.pattern}"
)
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_TYPES = {"int": r"-?[0-9]+", "float": _NUMBER, "string": r"[\s\S]*", "": r"[\s\S]*"}
_ITEM = rf"\s*(?:{_NUMBER}|N?{_STRING}|[A-Za-z_]\w*)\s*"
_CLOSERS = {"'": "'", '"': '"', "[": "]"}


def fill(text: str, given: Mapping[str, object]) -> str:
    """`text` with each parameter outside a comment replaced by its given value or its default."""
    uses = [
        use
        for piece in _PIECE.finditer(text)
        if not piece["comment"]
        for use in _PARAMETER.finditer(piece[0])
    ]
    names = {use["name"].lower(): use["name"] for use in uses}
    types = {use["name"].lower(): use["type"].lower() for use in uses if use["type"]}
    defaults = {use["name"].lower(): use["default"] for use in uses if use["default"] is not None}
    values = {name.lower(): str(value) for name, value in given.items()}

    if unknown := [name for name in given if name.lower() not in names]:
        raise PyscoreError(
            f"The query has no parameter {unknown[0]}. "
            f"Its parameters: {', '.join(names.values()) or 'none'}."
        )
    if missing := [name for key, name in names.items() if key not in defaults | values]:
        options = " ".join(f"--param {name}=VALUE" for name in missing)
        raise PyscoreError(f"The query needs a value for {', '.join(missing)}. Add {options}.")

    def written(use: re.Match[str], closer: str | None) -> str:
        key = use["name"].lower()
        value, kind = (defaults | values)[key], types.get(key, "")
        if kind not in _TYPES:
            raise PyscoreError(f"{use[0]} has an unknown type. Use int, float or string.")
        if not re.fullmatch(_TYPES[kind], value):
            raise PyscoreError(f"{use['name']} must be of type {kind}, and {value!r} is not.")
        if closer:
            return value.replace(closer, closer * 2) if key in values else value
        # Data Explorer pastes an untyped value in as SQL. Here that holds for the query's own
        # default, and for numbers, quoted strings and names; any other value stays text.
        is_sql = key not in values or re.fullmatch(rf"{_ITEM}(?:,{_ITEM})*", value)
        return f" {value}" if is_sql and kind != "string" else literal(value)

    def filled(piece: re.Match[str]) -> str:
        if piece["comment"]:
            return piece[0]
        return _PARAMETER.sub(lambda use: written(use, _CLOSERS.get(piece[0][0])), piece[0])

    return _PIECE.sub(filled, text)
