"""Each course's deliverables, as file contents by name: the sources, then the PDF and the zip."""

from __future__ import annotations

import argparse
import io
import zipfile
from pathlib import Path
from typing import Callable

import run_me
from courses.cs589 import images
from courses.cs589.network_figures import find_image_shape
from courses.cs589.results import select_best
from courses.cs589.table_options import add_test_labels
from courses.prediction_files import format_kaggle_csv
from deliverables import ROOT, cs589, inf552, manual_reports, markdown, placeholders
from deliverables.directories import Files, read_files
from NN_gradient_one_sample import SAMPLE_FILE
from NN_one_layer import check_autograd_installed
from toolkit.errors import InputError
from toolkit.output_files import write_file
from toolkit.pdf import render_pdf
from toolkit.terminal import check_optional_package, print_notice

# Each is written as NAME.md, and rendered from that as NAME.pdf.
PDF_REPORT_NAMES = {"ece421": "PA1_qa", "inf552": "Report", "cs589": "Report"}


def _build_b551(code: Files, args: argparse.Namespace) -> Files:
    return {**code, "README.md": manual_reports.format_b551_readme().encode()}


def _build_cs360(code: Files, args: argparse.Namespace) -> Files:
    plot_name = "cs360_accuracy.png"
    return {
        **code,
        "README.md": manual_reports.format_cs360_readme().encode(),
        plot_name: (ROOT / "docs" / plot_name).read_bytes(),
    }


def _build_ece421(code: Files, args: argparse.Namespace) -> Files:
    return {**code, **_make_report_files("ece421", manual_reports.format_ece421_answers(), {})}


def _build_inf552(code: Files, args: argparse.Namespace) -> Files:
    directory = _find_data_directory(args.data, ".", "blackbox21_train.csv", "Report.pdf")
    if not (directory and check_optional_package("matplotlib", "Report.pdf")):
        return code
    runs = inf552.train_blackboxes(directory, args.seed)
    return {**code, **_make_report_files("inf552", *inf552.make_report(runs))}


def _build_cs589(code: Files, args: argparse.Namespace) -> Files:
    files = {f"Submission/Code/{name}": content for name, content in code.items()}
    directory = _find_data_directory(
        args.data, images.find_data_directory(), "data_train.npy", "best.csv and Report.pdf"
    )
    candidates = (_locate_file(SAMPLE_FILE, root) for root in (directory, args.data, "."))
    sample_directory = next(filter(None, candidates), None)
    if sample_directory:
        files[f"Submission/Code/{SAMPLE_FILE}"] = Path(sample_directory, SAMPLE_FILE).read_bytes()
    if not directory:
        return files
    task = images.load_directory(directory, with_knn=True)
    if not (task.is_image_data and find_image_shape(task.data.X.shape[1])):
        raise InputError(
            f"the report is about the handout's images, but {directory} has other data"
        )
    if args.labels:
        task = add_test_labels(task, args.labels)
    use_autograd = check_autograd_installed()  # question 5b requires its gradients
    families = [*run_me.FAMILIES, "deep"]
    results = run_me.run_experiments(task, families, args.epochs, args.seed, use_autograd)
    # Each family's file is uploaded to Kaggle. Only the best belongs in the submission.
    by_path = {f"Kaggle/{result.family}.csv": result for result in results}
    by_path["Submission/Predictions/best.csv"] = select_best(results)
    for path, result in by_path.items():
        files[path] = format_kaggle_csv(task.data.decode_labels(result.predictions)).encode()
    if check_optional_package("matplotlib", "Report.pdf"):
        report = cs589.make_report(task, results, sample_directory)
        files.update(_make_report_files("cs589", *report))
    return files


# Each adds the predictions and the report's text to the course's code.
SOURCE_BUILDERS: dict[str, Callable[[Files, argparse.Namespace], Files]] = {
    "b551": _build_b551,
    "cs360": _build_cs360,
    "ece421": _build_ece421,
    "inf552": _build_inf552,
    "cs589": _build_cs589,
}


def build_derived_files(course: str, sources: Files) -> Files:
    """Return the PDF, with its placeholders filled in from the form, and the zip."""
    derived = {}
    name = PDF_REPORT_NAMES.get(course)
    if f"{name}.md" in sources and check_optional_package("matplotlib", f"{name}.pdf"):
        text = sources[f"{name}.md"].decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
        values, report = placeholders.parse_form(text)
        blocks = placeholders.fill_placeholders(markdown.parse_blocks(report, sources), values)
        derived[f"{name}.pdf"] = render_pdf(list(blocks))
    if course == "inf552":
        code = {path: content for path, content in sources.items() if path.endswith(".py")}
        derived["HW2_Firstname_Lastname.zip"] = _make_zip({**code, **derived})
    if course == "cs589":
        paths = [path for path in sources if path.startswith("Submission/")]
        derived["Submission.zip"] = _make_zip({path: sources[path] for path in paths})
    return derived


def rebuild_derived_files(course: str, directory: Path) -> None:
    """Replace the PDF and the zip in `directory`, from the sources as the student edited them."""
    if course not in PDF_REPORT_NAMES:
        raise InputError(f"{course}'s report is plain text: edit {directory / 'README.md'}")
    report_path = directory / f"{PDF_REPORT_NAMES[course]}.md"
    if not report_path.exists():
        raise InputError(f"there is no {report_path} yet: build it first, without --fill")
    for name, content in build_derived_files(course, read_files(directory)).items():
        write_file(directory / name, content)
        print(f"wrote {directory / name}")


def _make_report_files(course: str, report: str, figures: Files) -> Files:
    text = placeholders.prepend_form(report, course)
    return {f"{PDF_REPORT_NAMES[course]}.md": text.encode(), **figures}


def _locate_file(name: str, root: str | None) -> str | None:
    """Return `root`, or else its first direct subdirectory, that contains the file `name`."""
    paths = [*Path(root).glob(name), *sorted(Path(root).glob(f"*/{name}"))] if root else []
    return str(paths[0].parent) if paths else None


def _find_data_directory(
    option: str | None, default: str | None, file_name: str, skipped_output: str
) -> str | None:
    """Search --data's `option`, or else `default`. If that lacks the file, print a notice."""
    directory = _locate_file(file_name, option or default)
    if option and not directory:
        raise InputError(f"--data {option}: found no {file_name} there")
    if not directory:
        print_notice(f"found no {file_name} (see --data); left out: {skipped_output}")
    return directory


def _make_zip(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # its default timestamp makes the zip reproducible
            entry.external_attr = 0o100644 << 16  # a regular file that anyone can read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
