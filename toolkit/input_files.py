"""Checking an input path, and reading a .npy file."""

from __future__ import annotations

import os

import numpy as np

from toolkit.errors import InputError


def check_is_file(path: str) -> None:
    if os.path.isdir(path):
        raise InputError(f"{path} is a directory: name a file in it")
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file; check the path (working directory: {os.getcwd()})")


def read_npy(path: str) -> np.ndarray:
    """Return the array in a .npy file. Pickled objects are refused, since they can run code."""
    check_is_file(path)
    try:
        with open(path, "rb") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not a plain array written by np.save: {error}") from None
