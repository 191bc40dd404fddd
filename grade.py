"""Grade a class's submissions, and keep its gradebook and each student's feedback up to date.

Each PATH is a learning platform's download, or one submission: a directory or an archive. Without a
PATH, it adds up what you have entered in the gradebook. With no arguments, it grades an example.
This runs the students' code with your rights. See docs/grading.md.
"""

from __future__ import annotations

import sys
from typing import Sequence

from grading.assignment import find_assignment
from grading.commands import export, starter, validation
from grading.commands.grade_class import grade_class
from grading.commands.options import parse_arguments
from grading.rubric import format_rubric, read_rubric
from grading.runner.launcher import check_timeout_variable
from toolkit.command_line import entry_point


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    args = parse_arguments(__doc__, argv)
    check_timeout_variable()
    assignment = find_assignment(args.course)
    if not args.has_action:
        grade_class(assignment, args)
        return
    rubric = read_rubric(assignment, args.rubric)
    if args.checks:
        print(format_rubric(rubric), end="")
    elif args.validate:
        validation.validate(assignment, rubric)
    elif args.export:
        export.export_assignment(assignment, rubric if args.rubric else None, args.export)
    elif args.starter:
        starter.write_starter(assignment, rubric, args.starter)
    else:
        export.write_gradescope_zip(assignment, rubric, args.gradescope_zip)


if __name__ == "__main__":
    sys.exit(main())
