"""Raster images, embedded in SVG as indexed-colour PNG."""

from __future__ import annotations

import base64
import struct
import zlib

import numpy as np

from scenes.svg import Box, Markup
from utils import Array


def format_image(indices: Array, palette: Array, box: Box) -> Markup:
    """Return an <image> that fills `box`. `indices` select rows of `palette`, RGB or RGBA."""
    data = base64.b64encode(_encode_png(indices, palette.astype(np.uint8))).decode()
    return f'<image {box.format_attributes()} href="data:image/png;base64,{data}"/>'


def _encode_png(indices: Array, palette: Array) -> bytes:
    height, width = indices.shape
    scanlines = np.zeros((height, width + 1), np.uint8)  # each starts with its filter type, 0
    scanlines[:, 1:] = indices
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),  # 8 bits, indexed colour
        b"PLTE": palette[:, :3].tobytes(),
        b"tRNS": palette[:, 3:].tobytes(),
        b"IDAT": zlib.compress(scanlines.tobytes()),
    }
    body = b"".join(_encode_chunk(name, data) for name, data in chunks.items() if data)
    return b"\x89PNG\r\n\x1a\n" + body + _encode_chunk(b"IEND", b"")


def _encode_chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
