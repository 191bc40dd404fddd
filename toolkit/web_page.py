"""Self-contained HTML pages."""

from __future__ import annotations

from html import escape
from typing import Mapping, Sequence

from toolkit.terminal import replace_unprintable

# A page's own style takes its colours from these variables, and so follows the dark theme.
BASE_STYLE = """
:root { color-scheme: light dark; --background: #fff; --surface: #eef2f7; --border: #d5dce6;
        --text: #1c2330; --muted: #4a5568; --accent: #00649f; --good: #dcf5e3; --bad: #fde4dc }
@media screen and (prefers-color-scheme: dark) {
  :root { --background: #14181f; --surface: #252c38; --border: #394353;
          --text: #e6eaf0; --muted: #a3aebf; --accent: #6cb8f0; --good: #1b3d29; --bad: #4a2620 }
}
body { font: 15px/1.4 system-ui, sans-serif; max-width: 54rem; margin: 2rem auto; padding: 0 1rem;
       color: var(--text); background: var(--background); overflow-wrap: anywhere }
a { color: var(--accent) }
pre { white-space: pre-wrap }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)); gap: .6rem }
dl div { background: var(--surface); border-radius: 6px; padding: .6rem .9rem }
dt { font-size: .85rem; color: var(--muted) } dd { margin: 0; font-size: 1.3rem; font-weight: 600 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: var(--border); overflow-wrap: normal }
th, td { padding: .25rem .7rem; text-align: left } td { border-bottom: 1px solid var(--border) }
@media (max-width: 40rem) {
  body { margin: 1rem auto; padding: 0 .6rem }
  h1 { font-size: 1.5rem }
  dl { grid-template-columns: 1fr 1fr }
  table { font-size: .8rem }
  th, td { padding: .25rem .2rem }
}
"""


def format_element(tag: str, text: object, attributes: str = "") -> str:
    """Return an element whose `text` is escaped. `attributes` is HTML, with a leading space."""
    return f"<{tag}{attributes}>{escape(replace_unprintable(str(text)))}</{tag}>"


def format_description_list(values: Mapping[str, object]) -> str:
    """Return a <dl>, which BASE_STYLE shows as a box for each name and its value."""
    items = (
        f"<div>{format_element('dt', name)}{format_element('dd', value)}</div>"
        for name, value in values.items()
    )
    return f"<dl>{''.join(items)}</dl>"


def format_page(title: str, body: Sequence[str], extra_style: str = "") -> str:
    """Return an HTML document. `title` is text, and the items of `body` are HTML."""
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        format_element("title", title),
        f"<style>{BASE_STYLE}{extra_style}</style>\n</head>\n<body>",
        format_element("h1", title),
        *body,
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)
