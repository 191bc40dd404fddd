"""Compare this project's run times and results with those of peer libraries.

The exit status is 1 after a regression: a result that is worse than the peer's, an exceeded limit,
or a geometric mean speedup below 2 in the group `tables`. It is 2 for a usage error, or if
scikit-learn is not installed. Benchmarks that need another package, or public data in the
directory REAL_DATA, are skipped without it.
"""

from __future__ import annotations

import platform
import sys
import warnings

import numpy as np

from benchmarks.data import MissingDataError
from benchmarks.groups import GROUPS
from benchmarks.report import TABLE_HEADER, format_result, format_summary
from benchmarks.results import Result
from toolkit.command_line import ArgumentParser
from toolkit.terminal import print_notice


def create_parser() -> ArgumentParser:
    descriptions = [f"  {name:<13}{group.description}" for name, group in GROUPS.items()]
    group_help = "\n".join(["the groups to run (default: all)", *descriptions])
    parser = ArgumentParser(__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=group_help)
    parser.add_argument("--slow", action="store_true", help="also run peers that take minutes")
    return parser


def run_group(name: str, include_slow: bool) -> list[Result]:
    """Run a group, printing each result as soon as it is measured."""
    print(f"\n### {name}\n\n{TABLE_HEADER}")
    benchmark = GROUPS[name].import_function()
    results = []
    try:
        for result in benchmark(include_slow):
            print(format_result(result))
            results.append(result)
    except (MissingDataError, ModuleNotFoundError) as error:
        print_notice(f"skipped the remaining benchmarks of {name}: {error}")
    return results


def main() -> int:
    parser = create_parser()
    try:
        args = parser.parse_args()
        for name in args.groups:
            if name not in GROUPS:
                parser.error(f"unknown group {name!r}")
        import sklearn
    except (ValueError, ModuleNotFoundError) as error:
        print_notice(f"error: {error}")
        return 2
    warnings.filterwarnings("ignore", module="sklearn")
    print(
        f"Python {platform.python_version()}, numpy {np.__version__}, "
        f"scikit-learn {sklearn.__version__}"
    )
    results = []
    for name in args.groups or GROUPS:
        results += run_group(name, args.slow)
    print(f"\n{format_summary(results)}")
    return 0 if all(result.check.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
