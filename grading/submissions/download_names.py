"""The file names in each learning platform's download, and those that its bulk upload expects."""

from __future__ import annotations

import enum
import re
from typing import NamedTuple

from grading.sheets import normalize_name

MOODLE_ANONYMOUS_NAME = "Participant"
FEEDBACK_FILE_NAME = "feedback.txt"
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()

MOODLE_PATTERN = re.compile(r"(.+)_(\d+)_assignsubmission_(?:file|onlinetext)_?(.*)")
BLACKBOARD_PATTERN = re.compile(r"(.+_.+)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))")
BRIGHTSPACE_ID_PATTERN = re.compile(r"\d+-\d+")  # the user's and the assignment's
BRIGHTSPACE_PATTERN = re.compile(
    rf"(({BRIGHTSPACE_ID_PATTERN.pattern}) - (.+?) - ([^-]*\d{{4}}.*?))(?: - (.+))?"
)
BRIGHTSPACE_TIME_PATTERN = re.compile(
    rf"({'|'.join(MONTHS)}) (\d+), (\d{{4}}) (\d\d?)\D?(\d\d) ([AP])M"
)
# An upload's id and name, or a text entry. The lookahead excludes a date, as in knn_2027_11_14.py.
CANVAS_UPLOAD = r"(?:(?P<upload>[1-9]\d*)_(?!\d\d?\.)(?P<file>.+\.\w+)|(?:text|link)\.html)"
CANVAS_PATTERN = re.compile(rf"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>[1-9]\d*)_{CANVAS_UPLOAD}")
CANVAS_ANONYMOUS_PATTERN = re.compile(
    rf"(?P<late>LATE_)?(?P<id>(?P<name>anon_[A-Za-z0-9]{{5}}))_{CANVAS_UPLOAD}"
)
CANVAS_TEAM_PATTERN = re.compile(rf"(?P<name>.+?_\d\d?)_(?P<late>)(?P<id>[1-9]\d*)_{CANVAS_UPLOAD}")


class Platform(enum.Enum):
    BLACKBOARD = enum.auto()
    BRIGHTSPACE = enum.auto()
    CANVAS = enum.auto()
    MOODLE = enum.auto()


class DownloadName(NamedTuple):
    """The parts of a file's or a directory's name."""

    platform: Platform
    id: str  # for Blackboard, the assignment and the user name
    name: str = ""
    is_late: bool = False
    order: tuple[int, ...] = ()  # increases with the time of the upload; empty if unknown
    file_name: str = ""  # as the student named it
    feedback_name: str = ""  # the path of this student's feedback in a zip for the bulk upload


def parse_name(text: str) -> DownloadName | None:
    return (
        _parse_moodle(text)
        or _parse_blackboard(text)
        or _parse_brightspace(text)
        or _parse_canvas(text)
    )


def get_download_name(name: str, id_: str) -> str:
    """Return the name in the download, without the id that the gradebook adds to duplicates."""
    if name == f"{MOODLE_ANONYMOUS_NAME} {id_}":
        return MOODLE_ANONYMOUS_NAME
    return re.sub(rf" \({re.escape(id_)}\)$", "", name)


def is_same_moodle_submitter(first_name: str, second_name: str, id_: str) -> bool:
    """Return whether two names with one id are the same person's or team's."""
    names = {normalize_name(get_download_name(name, id_)) for name in (first_name, second_name)}
    return len(names) == 1 or normalize_name(MOODLE_ANONYMOUS_NAME) in names


def _parse_moodle(text: str) -> DownloadName | None:
    match = MOODLE_PATTERN.fullmatch(text)
    if not match:
        return None
    name, id_, file_name = match.groups()
    feedback_name = f"{name}_{id_}_assignsubmission_file_{FEEDBACK_FILE_NAME}"
    return DownloadName(Platform.MOODLE, id_, name, False, (), file_name, feedback_name)


def _parse_blackboard(text: str) -> DownloadName | None:
    match = BLACKBOARD_PATTERN.fullmatch(text)
    if not match:
        return None
    stem, time, file_name = match.groups("")
    order = tuple(map(int, time.split("-")))
    return DownloadName(Platform.BLACKBOARD, stem, order=order, file_name=file_name)


def _parse_brightspace(text: str) -> DownloadName | None:
    match = BRIGHTSPACE_PATTERN.fullmatch(text)
    if not match:
        return None
    prefix, id_, name, time, file_name = match.groups("")
    order: tuple[int, ...] = ()
    time_match = BRIGHTSPACE_TIME_PATTERN.fullmatch(time)
    if time_match:
        month, day, year, hour, minute, half = time_match.groups()
        order = int(year), MONTHS.index(month), int(day), half == "P", int(hour) % 12, int(minute)
    feedback_name = f"{prefix}{' - ' if file_name else '/'}{FEEDBACK_FILE_NAME}"
    return DownloadName(Platform.BRIGHTSPACE, id_, name, False, order, file_name, feedback_name)


def _parse_canvas(text: str) -> DownloadName | None:
    match = CANVAS_ANONYMOUS_PATTERN.fullmatch(text) or CANVAS_PATTERN.fullmatch(text)
    if not match or re.match(r"\d{4}_\d\d?_\d\d?_", text):  # 2027_11_14_ada.zip has a date
        return None
    # team_1_345_678_knn.py could also be user 1's upload 345. Upload ids are the largest numbers.
    team_match = CANVAS_TEAM_PATTERN.fullmatch(text)
    if team_match and team_match["name"] == f"{match['name']}_{match['id']}":
        if not team_match["upload"] or int(team_match["upload"]) > int(team_match["id"]):
            match = team_match
    if not match["upload"]:  # the bulk upload needs an upload's id
        return DownloadName(Platform.CANVAS, match["id"], match["name"], bool(match["late"]))
    return DownloadName(
        Platform.CANVAS,
        match["id"],
        match["name"],
        is_late=bool(match["late"]),
        order=(int(match["upload"]),),
        file_name=match["file"],
        feedback_name=text[: match.start("file")] + FEEDBACK_FILE_NAME,
    )
