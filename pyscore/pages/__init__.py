"""What the report and the desk share: filters, styles, macros and plain words for names."""

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from pyscore.formatting.terminal import inert
from pyscore.pages import meanings


def environment(*loaders: BaseLoader) -> Environment:
    """Finds templates in `loaders`, then `parts.html` and `base.css`. Every value is escaped."""
    made = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader(__name__, "assets")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.policies["json.dumps_kwargs"] = {"default": str, "separators": (",", ":")}
    made.filters |= {
        "count": lambda value: _number(value, ",.0f"),
        "share": lambda value: _number(value, ".1%"),
        "figure": lambda value: _number(value, ".3f"),
        "words": lambda name: name.replace("_", " "),
        "inert": inert,
    }
    made.globals["meanings"] = meanings
    return made


def _number(value: float | None, layout: str) -> str:
    return "\N{EN DASH}" if value is None else format(value, layout)
