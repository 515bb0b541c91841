"""Sending thousands of integers as one parameter. The driver would convert a list one element at a time."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from psycopg.adapt import Dumper
from psycopg.postgres import types
from psycopg.pq import Format

_BIGINT = types["int8"]
# Postgres's binary format: dimensions, whether there are nulls, the elements' type, their count and the first index.
_HEADER = struct.Struct("!iiIii")
_ELEMENT = np.dtype([("size", ">i4"), ("value", ">i8")])


@dataclass(frozen=True)
class Bigints:
    """A parameter of the type `bigint[]`."""

    values: ArrayLike


class BigintsDumper(Dumper):
    """Tells the driver how to send `Bigints`."""

    format = Format.BINARY
    oid = _BIGINT.array_oid

    def dump(self, obj: Bigints) -> bytes:
        """Return the array in Postgres's binary format."""
        elements = np.empty(np.size(obj.values), _ELEMENT)
        elements["size"] = _ELEMENT["value"].itemsize
        elements["value"] = obj.values
        return _HEADER.pack(1, 0, _BIGINT.oid, len(elements), 1) + elements.tobytes()
