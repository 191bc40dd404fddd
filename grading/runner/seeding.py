"""Making a submission's random numbers repeatable, so that identical work gets equal points."""

from __future__ import annotations

import random
import sys
from typing import Any

import numpy as np

_entropy = random.Random(0)  # takes the operating system's role, for generators without a seed
_seed_python_generator = random.Random.seed


def _seed_with_default(generator: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_python_generator(generator, _entropy.getrandbits(64) if a is None else a, version)


def seed_all_generators() -> None:
    """Seed the global generators, and any that `default_rng()` or `Random()` will create."""
    _entropy.seed(0)
    random.Random.seed = _seed_with_default  # type: ignore[method-assign,assignment]
    vars(random)["seed"] = vars(random)["_inst"].seed
    random.seed(0)
    np.random.seed(0)
    vars(sys.modules[np.random.SeedSequence.__module__])["randbits"] = _entropy.getrandbits
