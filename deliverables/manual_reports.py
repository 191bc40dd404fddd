"""The reports whose text is in the manual: B551's and CS360's README, and ECE421's answers."""

from __future__ import annotations

from deliverables import ROOT, markdown
from deliverables.placeholders import UNDERLINE


def format_b551_readme() -> str:
    parts = [
        "# B551 Assignment 4: Machine Learning",
        _format_fields("Name:", "Discussed with:"),
        _read_readme_report("B551").replace("### ", "## "),
    ]
    return "\n\n".join(parts) + "\n"


def format_cs360_readme() -> str:
    parts = [
        "# CS 360 Lab 1 - K-nearest neighbors",
        _format_fields("Name:", "userId:", "Late days used:", "Discussed with:"),
        "## Analysis questions",
        _read_readme_report("CS360"),
        "## Lab questionnaire",
        _format_fields(
            "1. Hours taken:", "2. Difficulty, from 1 to 5:", "3. The biggest challenge:"
        ),
    ]
    return "\n\n".join(parts) + "\n"


def format_ece421_answers() -> str:
    page = (ROOT / "docs" / "ece421.md").read_text(encoding="utf-8")
    parts = [
        "# ECE421 Programming Assignment 1: answers",
        "Name: <<Name>>",
        "Both parts split their data 80/20, with seed 42. The figures are from scikit-learn 1.9.",
        *markdown.find_sections(page, "Part "),
        *markdown.find_sections(page, "Why "),
    ]
    return markdown.strip_links("\n\n".join(parts)) + "\n"


def _read_readme_report(course: str) -> str:
    """Return the body of the course's section in the project's README."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (section,) = markdown.find_sections(readme, f"{course} report")
    body = section.partition("\n")[2].strip()
    return body.replace("](docs/", "](")  # in the bundle, the image is beside the README


def _format_fields(*labels: str) -> str:
    return "\n\n".join(f"{label} {UNDERLINE}" for label in labels)
