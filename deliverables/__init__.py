"""What each course asks students to submit, as `hand_in.py` builds it.

bundles        each course's files: first the sources, then the PDF and the zip
code_sets      the code of each course, and a smoke test of it in an empty directory
manual_reports, inf552, cs589   the reports' text and figures
placeholders   the fields that a student fills in
markdown       a report's text as blocks for a PDF
directories    reading and writing a bundle
"""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
