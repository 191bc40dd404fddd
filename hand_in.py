"""Build a course's deliverables, and test its code in an empty directory.

b551    utils.py, the two models' files, and README.md (the default)
cs360   knn.py, and README.md with its plot
ece421  PerceptronImp.py, LinearRegressionImp.py, and PA1_qa.pdf
inf552  NeuralNetwork.py, utils.py and Report.pdf, also as a zip
cs589   Submission/ and Submission.zip, Report.pdf, and a Kaggle file for each family
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Sequence

from deliverables import bundles, code_sets, directories
from toolkit.command_line import ArgumentParser, entry_point, parse_positive_int
from toolkit.output_files import check_output_paths, make_directory


@entry_point  # turns bad input into one line on stderr
def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(__doc__)
    add = parser.add_argument
    add("course", nargs="?", default="b551", type=str.lower, choices=bundles.SOURCE_BUILDERS)
    add("--data", metavar="DIR", help="INF552's blackbox files, or CS589's Data directory")
    add("--out", metavar="DIR", default="hand_in", help="writes DIR/COURSE/ (default: hand_in)")
    add("--fill", action="store_true", help="rebuild the PDF from the report's edited .md file")
    add("--labels", metavar="FILE", help="CS589's true test labels, in place of Kaggle's scores")
    add("--epochs", type=parse_positive_int, metavar="N", help="CS589's epochs (default: 1000)")
    parser.add_seed_argument("INF552's and CS589's training")
    args = parser.parse_args(argv)
    course = args.course
    output_directory = Path(args.out, course)
    if args.fill:
        bundles.rebuild_derived_files(course, output_directory)
        return
    make_directory(args.out)
    check_output_paths([os.path.join(args.out, "any name")])  # fail now, not after training

    code = code_sets.read_code(course)  # here and below: each file's content, by its name
    code_sets.run_smoke_tests(course, code)
    sources = bundles.SOURCE_BUILDERS[course](code, args)  # adds predictions and the report's text
    files = {**sources, **bundles.build_derived_files(course, sources)}  # adds the PDF and the zip
    directories.replace_directory(files, output_directory)  # keeps an earlier one as COURSE.old1
    print(f"The code ran in an empty directory. In {output_directory}:")
    for name in sorted(os.listdir(output_directory)):
        print(f"  {name}")
    next_step = ", and run this again with --fill" if course in bundles.PDF_REPORT_NAMES else ""
    for report in (name for name in files if name.endswith(".md")):
        print(f"Fill in the placeholders in {report}, such as your name{next_step}.")


if __name__ == "__main__":
    sys.exit(main())
