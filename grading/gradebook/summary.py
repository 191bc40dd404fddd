"""summary.html: the class's results, for the teacher."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from typing import Iterable, Mapping, Sequence
from urllib.parse import quote

from grading.assignment import Assignment
from grading.gradebook.record import Entry
from grading.gradebook.table import GradebookRow
from grading.rubric import Item
from toolkit.web_page import format_description_list, format_element, format_page

Entries = Mapping[str, Entry]

STYLE = """
h2 { margin: 2rem 0 .4rem } th { position: static }
td { vertical-align: top } td.number, th { white-space: nowrap } td:first-child { min-width: 7em }
td.bar { width: 60%; white-space: nowrap }
td.bar span { display: inline-block; height: .8em; margin-right: .5em; background: var(--accent) }
td ul { margin: 0; padding: 0; list-style: none }
"""
BIN_COUNT = 10
MAX_EXPANDED_CHECKS = 3  # in one cell


def format_summary(
    assignment: Assignment,
    rubric: Sequence[Item],
    rows: Sequence[GradebookRow],
    entries: Entries,
    roster_notes: Sequence[str],
) -> str:
    totals = [row.total for row in rows if row.total is not None]
    scores = [row.score for row in rows if row.score is not None]
    counts = {
        "Submissions": len(rows),
        "With a total": len(totals),
        "Not graded": len(rows) - len(scores),
    }
    max_score = sum(item.points for item in rubric if item.checks)
    roster_paragraphs = "".join(format_element("p", note) for note in roster_notes)
    sections = {
        "Needs your review": _format_review_table(rows, entries) + roster_paragraphs,
        "Students, lowest score first": _format_student_table(rubric, rows, entries),
        "Failed checks": _format_failure_table(assignment, entries),
        "Scores from the checks": _format_histogram(scores, max_score),
        "Totals": _format_histogram(totals, sum(item.points for item in rubric)),
        "Identical files": _format_identical_files(entries),
    }
    body = [format_element("h2", title) + html for title, html in sections.items() if html]
    title = f"{assignment.title}: the class's grades"
    return format_page(title, [format_description_list(counts), *body], STYLE)


def _format_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], empty_text: str = ""
) -> str:
    """The cells of `rows` are HTML elements."""
    if not rows:
        return format_element("p", empty_text)
    lines = ["".join(format_element("th", name) for name in header), *map("".join, rows)]
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    return f"<table>\n{body}</table>"


def _format_student_links(names: Iterable[str], entries: Entries) -> str:
    links = []
    for name in sorted(names, key=str.casefold):
        url = quote(f"feedback/{name}.txt", errors="surrogateescape")
        links.append(format_element("a", name, f' href="{url}"' if name in entries else ""))
    return f"<td>{', '.join(links)}</td>"


def _format_student_table(
    rubric: Sequence[Item], rows: Sequence[GradebookRow], entries: Entries
) -> str:
    def get_sort_key(row: GradebookRow) -> tuple[float, str]:
        return -1 if row.score is None else row.score, row.name.casefold()

    table_rows = []
    for row in sorted(rows, key=get_sort_key):
        score = "not graded" if row.score is None else f"{row.score:g} of {row.max_score}"
        points = [(item, row.points[item.name]) for item in rubric]
        items = [item.name for item, value in points if value is not None and value < item.points]
        has_no_points = row.score == 0
        table_rows.append(
            [
                _format_student_links([row.name], entries),
                format_element("td", score, ' class="number"'),
                format_element(
                    "td", "" if row.total is None else f"{row.total:g}", ' class="number"'
                ),
                format_element("td", "every checked item" if has_no_points else ", ".join(items)),
            ]
        )
    return _format_table(["student", "score", "total", "lost points in"], table_rows, "None.")


def _format_histogram(values: Sequence[float], max_value: float) -> str:
    if not values:
        return ""
    bin_width = (max_value or 1) / BIN_COUNT
    counts = Counter(min(max(int(v / bin_width + 1e-9), 0), BIN_COUNT - 1) for v in values)
    rows = []
    for index in reversed(range(BIN_COUNT)):
        end = "or more" if index == BIN_COUNT - 1 else f"to under {(index + 1) * bin_width:g}"
        width = 80 * counts[index] / max(counts.values())
        bar = f'<td class="bar"><span style="width:{width:.0f}%"></span>{counts[index]}</td>'
        rows.append([format_element("td", f"{index * bin_width:g} {end}"), bar])
    text = f"Median {statistics.median(values):g}, mean {statistics.mean(values):.1f}"
    return format_element("p", f"{text}, of {max_value:g}.") + _format_table(
        ["points", "students"], rows
    )


def _format_review_table(rows: Sequence[GradebookRow], entries: Entries) -> str:
    names_by_reason = defaultdict(list)
    for row in rows:
        entry = entries.get(row.name)
        reasons = list(entry.for_teacher) if entry and row.total is None else []
        if row.ungraded_items and not (row.score is None and reasons):
            reasons.append(f"to grade: {', '.join(row.ungraded_items)}")
        reasons += row.errors
        if entry and entry.late:
            reasons.append("submitted late; no points were deducted")
        for reason in reasons:
            names_by_reason[reason].append(row.name)
    table_rows = [
        [format_element("td", reason), _format_student_links(names, entries)]
        for reason, names in sorted(names_by_reason.items(), key=lambda pair: len(pair[1]))
    ]
    return _format_table(["reason", "students"], table_rows, "None: every student has a total.")


def _format_failure_table(assignment: Assignment, entries: Entries) -> str:
    """Checks that the same students failed share a row, so an empty submission adds only one."""
    names_by_check = defaultdict(list)
    for name, entry in entries.items():
        for stored_name in entry.failed:
            names_by_check[stored_name].append(name)
    names_by_title: dict[str, list[str]] = defaultdict(list)
    for stored_name, names in names_by_check.items():
        check = assignment.find_check(stored_name)
        names_by_title[check.title if check else stored_name] += names
    titles_by_names = defaultdict(list)
    for title, names in names_by_title.items():
        titles_by_names[frozenset(names)].append(title)
    rows = []
    for group, titles in sorted(titles_by_names.items(), key=lambda pair: -len(pair[0])):
        html = f"<ul>{''.join(format_element('li', title) for title in titles)}</ul>"
        if len(titles) > MAX_EXPANDED_CHECKS:
            html = f"<details><summary>{len(titles)} checks</summary>{html}</details>"
        count = format_element("td", len(group), ' class="number"')
        rows.append([f"<td>{html}</td>", count, _format_student_links(group, entries)])
    return _format_table(["check", "count", "students"], rows, "Nobody failed a check.")


def _format_identical_files(entries: Entries) -> str:
    names_by_checksum = defaultdict(list)
    names_by_fingerprint = defaultdict(list)
    for name, entry in entries.items():
        for file, checksum in entry.files.items():
            names_by_checksum[file, checksum].append(name)
            if entry.fingerprints.get(file):
                names_by_fingerprint[file, entry.fingerprints[file]].append(name)
    files_by_group = defaultdict(list)
    for (file, _), names in names_by_checksum.items():
        if len(names) > 1:
            files_by_group["none", tuple(names)].append(file)
    for (file, _), names in names_by_fingerprint.items():
        if len({entries[name].files[file] for name in names}) > 1:
            files_by_group["only comments, spacing or names", tuple(names)].append(file)
    if not files_by_group:
        return format_element("p", "None.")
    rows = [
        [
            format_element("td", ", ".join(files)),
            format_element("td", differences),
            _format_student_links(names, entries),
        ]
        for (differences, names), files in files_by_group.items()
    ]
    text = (
        "These files have the same code. That alone shows nothing wrong: an unmodified starter, a "
        "short solution or the work of allowed partners looks the same."
    )
    return format_element("p", text) + _format_table(["files", "differences", "students"], rows)
