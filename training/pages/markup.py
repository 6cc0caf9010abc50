"""Builds a page from plain text. Whatever is not `Markup` is escaped, so users' names stay text."""

import base64
import html
import io
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

STYLE = """
html { font: 15px/1.5 system-ui, sans-serif; color: #1d2329; background: #fff }
body { max-width: 52em; margin: 2em auto; padding: 0 1em }
p, li { overflow-wrap: anywhere }
h2 { margin-top: 1.6em; font-size: 1.2em }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: .25em .9em; border-bottom: 1px solid #d5dae0; text-align: right }
th:first-child { text-align: left; padding-left: 0 }
tbody th { font-weight: normal }
img { max-width: 100% }
.verdict, .warning { padding: .7em 1em; background: #e9f1f8; border-left: 4px solid #0072b2 }
.warning { background: #fcefe6; border-color: #d55e00 }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Markup(str):
    """Text that is HTML already."""


def element(tag: str, *content: object, **attributes: str) -> Markup:
    inner = "".join(part if isinstance(part, Markup) else html.escape(str(part)) for part in content)
    named = "".join(f' {name.rstrip("_")}="{html.escape(value)}"' for name, value in attributes.items())
    return Markup(f"<{tag}{named}>{inner}</{tag}>")


def page(title: str, parts: Iterable[Markup]) -> str:
    head = Markup(f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">')
    head = element("head", head, element("title", title), element("style", Markup(STYLE)))
    return f"<!DOCTYPE html>\n{element('html', head, element('body', element('h1', title), *parts), lang='en')}\n"


def section(title: str, note: str, *parts: Markup) -> Markup:
    return element("section", element("h2", title), element("p", note), *parts)


def bullets(lines: Iterable[str]) -> Markup:
    return element("ul", *(element("li", line) for line in lines))


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    """The first cell of each row is its heading."""
    body = (element("tr", element("th", name), *(element("td", cell) for cell in cells)) for name, *cells in rows)
    return element(
        "table", element("thead", element("tr", *(element("th", c) for c in columns))), element("tbody", *body)
    )


def chart(x: Sequence[float], y: Sequence[float], x_label: str, y_label: str) -> Markup:
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.plot(x, y, color="#0072b2")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150)
    source = base64.b64encode(picture.getvalue()).decode()
    return Markup(
        f'<img width="600" alt="{html.escape(f"{y_label} by {x_label}")}" src="data:image/png;base64,{source}">'
    )
