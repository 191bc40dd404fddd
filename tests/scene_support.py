"""Building watch.py's page, and parsing its frames."""

import html
import json
import re

import numpy as np

from scenes.datasets import load_builtin
from tests.support import BaseTestCase

DATASET_NAMES = ["moons", "circles", "xor", "spiral", "blobs", "iris"]


class WatchTestCase(BaseTestCase):
    def build_page(self, *arguments):
        """Run watch.py, store its stderr in `self.notices`, and return the page's HTML."""
        self.notices = self.run_script("watch.py", *arguments).stderr
        return (self.directory / "watch.html").read_text("utf-8")


def load_splits(name, seed=42):
    """Return the standardised (X, y) of a built-in data set, for training and for testing."""
    dataset = load_builtin(name, seed)
    X_train = dataset.X[dataset.is_train]
    X = (dataset.X - X_train.mean(axis=0)) / X_train.std(axis=0)
    return [(X[mask], dataset.y[mask]) for mask in (dataset.is_train, dataset.is_test)]


def parse_page_data(page_html):
    return json.loads(re.search('id="frames">(.*?)</script>', page_html)[1])


def parse_options(page_html, scene, css_class):
    """Return the options of a scene's <select>, and the index of the selected one."""
    section = re.search(f'(?s)<section id="{scene}">.*?</section>', page_html)[0]
    select = re.search(f'<select class="{css_class}".*?</select>', section)
    options = re.findall("<option( selected)?>(.*?)<", select[0]) if select else [(True, "")]
    is_selected = [bool(attribute) for attribute, _ in options]
    return [html.unescape(name) for _, name in options], is_selected.index(True)


def parse_frames(page_html, scene, dataset_name=None):
    """Return each frame's HTML by its label. By default, of the data that the page opens with."""
    names, dataset_index = parse_options(page_html, scene, "dataset")
    if dataset_name:
        dataset_index = names.index(dataset_name)
    _, rate_index = parse_options(page_html, scene, "rate")
    data = parse_page_data(page_html)
    animation = data["scenes"][scene][dataset_index][rate_index]
    frames = ("".join(data["fragments"][i] for i in indices) for indices in animation["frames"])
    return dict(zip(animation["labels"], frames))


def parse_error_rates(text):
    """Return a row of training and test error for each model in a frame."""
    return (
        np.array(re.findall(r"Training error ([\d.]+)%, test error ([\d.]+)%", text), float) / 100
    )


def parse_tick_label(label):
    return float(label.replace("k", "e3").replace("M", "e6").replace("%", "e-2"))
