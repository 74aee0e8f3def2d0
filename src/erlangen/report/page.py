"""Filling a template, with figures as pictures inside the page."""

import base64
import io
from importlib.metadata import version
from typing import Any

import jinja2
from matplotlib.figure import Figure

from .._text import printable

_DPI = 130  # Sharp on a dense screen at the page's width, and a few hundred kB a figure.


def render(template: str, **context: Any) -> str:
    """Return a page. All that a template prints is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["formatted"] = format
    page = environment.get_template(template).render(version=version("erlangen"), **context)
    return printable(page)


def picture(figure: Figure) -> str:
    """Return a figure as a data URL."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=_DPI)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
