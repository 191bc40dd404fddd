"""The HTML page: each scene's controls, the frames as JSON, and the script that displays them."""

from __future__ import annotations

import json
import re
from html import escape
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np

from scenes.animation import Animation, Frame, LegendEntry, Panel
from scenes.catalog import Section
from scenes.datasets import Dataset
from scenes.svg import Markup
from toolkit.terminal import replace_unprintable
from toolkit.web_page import format_element, format_page

TITLE = "Watch the algorithms learn"
INTRODUCTION = (
    "`python3 watch.py` computed every frame by running the models; `--help` shows how to "
    "add your own table, or your own code on the data that the page opens with. With a slider or a "
    "button in focus, the arrow keys step and the space bar plays."
)
BUTTONS = (
    '<button class="previous" aria-label="previous frame">‹</button>'
    '<button class="play">Play</button>'
    '<button class="next" aria-label="next frame">›</button>'
)


class TextBlock(NamedTuple):
    """Plain text for the top of the page."""

    heading: str
    text: str  # preformatted


class FragmentTable:
    """Stores each distinct line of markup once, since most of a frame recurs in others."""

    def __init__(self) -> None:
        self.indices: dict[Markup, int] = {}

    def add(self, markup: Markup) -> list[int]:
        """Return the indices of the lines of `markup`."""
        return [self.indices.setdefault(line, len(self.indices)) for line in markup.split("\n")]


def format_watch_page(sections: Sequence[Section], text_blocks: Sequence[TextBlock] = ()) -> str:
    body = []
    for block in text_blocks:
        content = format_element("h2", block.heading) + format_element("pre", "\n" + block.text)
        body.append(f'<aside class="text-block">{content}</aside>')
    if len(sections) > 1:
        links = (
            format_element("a", item.scene.title, f' href="#{item.name}"') for item in sections
        )
        body.append(f"<nav>{' '.join(links)}</nav>")
    body.append(_format_prose(INTRODUCTION))
    body.append("<noscript>This page requires JavaScript.</noscript>")
    body.extend(map(_format_section, sections))
    body.append(f'<script type="application/json" id="frames">{_encode_frames(sections)}</script>')
    directory = Path(__file__).parent
    body.append(f"<script>\n{(directory / 'player.js').read_text('utf-8')}</script>")
    return format_page(TITLE, body, (directory / "player.css").read_text("utf-8"))


def describe_dataset(dataset: Dataset) -> str:
    """Say where the samples come from, and which rows are omitted."""
    source = dataset.source
    x_name, y_name = source.feature_names
    if dataset.classes:
        task = f"{source.target_name} is predicted from {x_name} and {y_name}"
    else:
        task = f"{y_name} is predicted from {x_name}"
    sentences = [f"{source.name}: {task}."]
    if source.incomplete_row_count:
        counts = f"{source.incomplete_row_count:,} of the {source.row_count:,} rows with a target"
        sentences.append(f"Omitted for a missing value: {counts}.")
    if source.subsample_size:
        complete_count = source.row_count - source.incomplete_row_count
        sentences.append(
            f"A random {source.subsample_size} of {complete_count:,} complete rows are used."
        )
    if dataset.omitted_classes:
        names = ", ".join(label.name for label in dataset.omitted_classes)
        sentences.append(f"This scene takes two classes, and omits {names}.")
    test_count = np.count_nonzero(dataset.is_test)
    sentences.append(f"{len(dataset.y) - test_count} training and {test_count} test samples.")
    return " ".join(sentences)


def _format_prose(text: str) -> Markup:
    return "<p>" + re.sub("`(.*?)`", r"<code>\1</code>", escape(text)) + "</p>"


def _format_select(label: str, css_class: str, options: Sequence[str], selected: int) -> Markup:
    items = (
        format_element("option", text, " selected" if index == selected else "")
        for index, text in enumerate(options)
    )
    select = f'<select class="{css_class}" autocomplete="off">{"".join(items)}</select>'
    return f"<label>{label} {select}</label>"


def _format_section(section: Section) -> Markup:
    """With autocomplete="off", a browser never restores a control without an input event."""
    scene = section.scene
    names = [animations[0].dataset.source.name for animations in section.animations]
    selects = _format_select("Data", "dataset", names, section.dataset_index)
    if len(section.animations[0]) > 1:
        rates = [f"{animation.learning_rate:g}" for animation in section.animations[0]]
        selects += _format_select("Learning rate", "rate", rates, section.learning_rate_index)
    slider = f'<input type="range" value="0" aria-label="{scene.slider_label}" autocomplete="off">'
    parts = [format_element("h2", scene.title), _format_prose(scene.description)]
    if section.solution_remark:
        parts.append(format_element("p", section.solution_remark, ' class="remark"'))
    parts.append(f'<div class="choices">{selects}</div><p class="description"></p>')
    parts.append(f'<div class="controls">{BUTTONS}{slider}<output></output></div>')
    # The status line is sticky within its parent, and so never covers the text above the stage.
    parts.append('<ul class="legend"></ul><div><div class="stage"></div>')
    if scene.pointer_hint:
        parts.append(format_element("p", scene.pointer_hint, ' class="status" aria-live="polite"'))
    parts.append('</div><p class="notes"></p>')
    return "\n".join([f'<section id="{section.name}">', *parts, "</section>"])


def _format_panel(panel: Panel) -> Markup:
    captions = "".join(format_element("p", caption) for caption in panel.captions)
    title = format_element("figcaption", panel.title)
    return f"<figure>{title}\n{panel.graphic}\n{captions}</figure>"


def _format_frame(frame: Frame) -> Markup:
    return "\n".join(
        f"<div>{''.join(map(_format_panel, column))}</div>" for column in frame.columns
    )


def _format_legend(entries: Sequence[LegendEntry]) -> Markup:
    return "\n".join(
        f'<li><svg viewBox="-11 -11 22 22">{symbol}</svg>{format_element("span", label)}</li>'
        for symbol, label in entries
    )


def _encode_frames(sections: Sequence[Section]) -> str:
    """Return the JSON that player.js reads."""
    fragments = FragmentTable()

    def encode_animation(animation: Animation) -> dict[str, object]:
        return {
            "labels": [frame.label for frame in animation.frames],
            "frames": [fragments.add(_format_frame(frame)) for frame in animation.frames],
            "legend": fragments.add(_format_legend(animation.legend)),
            "description": describe_dataset(animation.dataset),
            "notes": " ".join(animation.notes),
            "neighbors": animation.neighbors._asdict() if animation.neighbors else None,
        }

    scenes = {
        section.name: [list(map(encode_animation, by_rate)) for by_rate in section.animations]
        for section in sections
    }
    data = {"scenes": scenes, "fragments": list(fragments.indices)}
    text = replace_unprintable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    # Within a <script>, only "</" and "<!" mean anything to the HTML parser.
    return text.replace("</", r"<\/").replace("<!", r"\u003c!")
