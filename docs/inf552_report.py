"""Train on blackbox21, 22 and 23, and write INF552's report or the manual's learning curves.

Run it from the repository's root: python3 -m docs.inf552_report DIRECTORY Report.pdf
"""

from __future__ import annotations

import sys

from courses.learning_curve import plot_learning_curve
from deliverables import inf552, markdown, placeholders
from toolkit.command_line import ArgumentParser, entry_point
from toolkit.figures import save_plots
from toolkit.output_files import check_output_paths, check_suffix
from toolkit.pdf import save_pdf
from toolkit.terminal import check_optional_package


@entry_point
def main() -> None:
    parser = ArgumentParser(__doc__)
    parser.add_argument("directory", help="contains the handout's nine blackbox2*.csv files")
    parser.add_argument("output", help="a .pdf for the report, or a .png for the curves alone")
    parser.add_argument("--name", default="", help="yours, for the report")
    parser.add_seed_argument("the initial weights and the shuffling")
    args = parser.parse_args()
    check_suffix(args.output, (".pdf", ".png"))
    check_output_paths([args.output])
    runs = inf552.train_blackboxes(args.directory, args.seed)
    if not check_optional_package("matplotlib", "the report"):
        return
    if args.output.lower().endswith(".png"):
        save_plots(args.output, *(plot_learning_curve(run.problem_name, run.curve) for run in runs))
    else:
        blocks = markdown.parse_blocks(*inf552.make_report(runs))
        save_pdf(args.output, list(placeholders.fill_placeholders(blocks, {"Name": args.name})))


if __name__ == "__main__":
    sys.exit(main())
