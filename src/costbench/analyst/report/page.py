"""Filling in a page's template. Everything that comes from a user is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from costbench import __version__
from costbench.analyst.report.money import cases, percent, three_digits


def render(command: str, **values: Any) -> str:
    """The page of `compare` or of `evaluate`."""
    environment = Environment(
        loader=PackageLoader("costbench.analyst.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cases": cases,
        "count": "{:,}".format,
        "percent": percent,
        "three_digits": three_digits,
    }
    environment.globals["zip"] = zip
    template = environment.get_template(f"{command}.html.jinja")
    return template.render(command=command, version=__version__, **values)
