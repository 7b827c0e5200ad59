"""Turns what users pass into the row-major doubles that the bindings read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from trellis.results import Floats, InvalidInput

Data = ArrayLike | Sequence[ArrayLike]
"""One sequence, or a list of them."""

Rows = tuple[Floats, Any]
"""Steps by columns, and the lengths of its sequences or None."""


class Alphabet:
    """The symbols of one column. An open alphabet takes in any that it has not seen."""

    def __init__(
        self, symbols: Sequence[str] = (), unknown: int | None = None, is_open: bool = False
    ) -> None:
        self.indices = {symbol: index for index, symbol in enumerate(symbols)}
        self.unknown = unknown
        self.is_open = is_open

    def index(self, symbol: str) -> int | None:
        if self.is_open:
            return self.indices.setdefault(symbol, len(self.indices))
        return self.indices.get(symbol, self.unknown)


class Symbolic(Protocol):
    """Whatever knows which columns hold symbols."""

    @property
    def _alphabets(self) -> Mapping[int, Alphabet]: ...


class Alphabets:
    """Alphabets by column, for data that has no model yet."""

    def __init__(self, by_column: Mapping[int, Alphabet]) -> None:
        self._alphabets = by_column


def floats(values: Any, name: str, model: Symbolic | None = None, ndmin: int = 0) -> Floats:
    """`values` as doubles, with NaN for what is None, masked or missing to pandas."""
    array = _as_array(values, name)
    if array.ndim < ndmin:
        array = array.reshape(-1, *[1] * (ndmin - 1))
    if array.dtype.kind in "OUST":
        return _read_cells(array.astype(object), name, model._alphabets if model else {})
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} has dtype {array.dtype}; it must hold real numbers")
    doubles: Floats = array.astype(np.float64, order="C", copy=False)
    return doubles if doubles.flags.aligned else doubles.copy()


def observations(data: Any, lengths: Any, columns: int | None, model: Symbolic | None) -> Rows:
    """Lays one sequence or many end to end. `columns` is how many a step has, if that is known."""
    if isinstance(data, Iterator):
        data = list(data)
    if not _holds_sequences(data, columns):
        return _table(data, "the data", model), lengths
    if lengths is not None:
        raise InvalidInput("lengths is for sequences end to end, but the data is a list of them")
    return joined(data, model)


def joined(data: Iterable[Any], model: Symbolic | None) -> Rows:
    """Lays sequences end to end."""
    tables = [_table(one, f"sequence {index}", model) for index, one in enumerate(data)]
    if not tables:
        raise InvalidInput("the data has no sequences; it needs at least one")
    for index, table in enumerate(tables):
        if table.shape[1] != tables[0].shape[1]:
            raise InvalidInput(
                f"sequence {index} has {table.shape[1]} columns, "
                f"but sequence 0 has {tables[0].shape[1]}"
            )
    return np.concatenate(tables), [len(table) for table in tables]


def row(observation: Any, model: Symbolic) -> Floats:
    """The columns of one step."""
    if isinstance(observation, float):
        return np.array([observation])
    cells = _as_array(observation, "the observation").reshape(1, -1)
    return floats(cells, "the observation", model).reshape(-1)


def split(rows: Floats, lengths: Any) -> list[Floats]:
    """Views of the sequences that lie end to end in `rows`."""
    sizes = np.asarray(lengths)
    if sizes.ndim != 1 or (sizes < 1).any() or (sizes % 1).any() or sizes.sum() != len(rows):
        raise InvalidInput(f"lengths must be positive whole numbers that add up to {len(rows)}")
    ends = np.cumsum(sizes, dtype=np.intp).tolist()
    return [rows[first:end] for first, end in zip([0, *ends], ends, strict=False)]


def read_only(array: Floats) -> Floats:
    """Guards a copy of a parameter, as writing to it would not change the model."""
    array.flags.writeable = False
    return array


def _is_nested(item: Any) -> bool:
    return isinstance(item, list | tuple) or getattr(item, "ndim", 0) > 0


def _holds_sequences(data: Any, columns: int | None) -> bool:
    if getattr(data, "ndim", 0) == 1 and data.dtype == object:
        data = list(data)
    if not isinstance(data, list | tuple):
        return getattr(data, "ndim", 0) == 3
    if not data or not _is_nested(first := data[0]):
        return False
    if not all(map(_is_nested, data)) or getattr(first, "ndim", 0) > 1:
        return True
    if len(first) > 0 and _is_nested(next(iter(first))):
        return True
    if columns is not None and columns > 1:
        return False
    if not isinstance(first, list | tuple):
        return True
    width = columns or len(first)
    return any(len(item) != width for item in data)


def _table(values: Any, name: str, model: Symbolic | None) -> Floats:
    if hasattr(values, "columns") and (names := getattr(model, "column_names", None)):
        values = _by_name(values, names, name)
    if isinstance(values, str):
        values = list(values)
    elif not (isinstance(values, Sequence) and not isinstance(values, bytes) or _is_nested(values)):
        raise TypeError(f"{name} is a {type(values).__name__}; it must be an array or a list")
    table = floats(values, name, model, ndmin=2)
    if table.ndim > 2:
        raise InvalidInput(f"{name} has {table.ndim} dimensions; it must be steps by columns")
    return table


def _by_name(frame: Any, names: list[str], name: str) -> Any:
    """A data frame's columns in the model's order. One with other names is left as it is."""
    headers = list(frame.columns)
    if set(names) <= set(headers):
        return frame[names]
    if any(header in names and names.index(header) != i for i, header in enumerate(headers)):
        raise InvalidInput(f"{name} has the columns {headers}, but the model takes {names}")
    return frame


def _as_array(values: Any, name: str) -> Any:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidInput(f"{name} has rows of different lengths") from error
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        return np.array(values, dtype=object)  # Numbers among the strings stay numbers.
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        return np.where(values.mask, np.nan if array.dtype.kind in "biuf" else None, array)  # type: ignore[arg-type]
    if array.dtype == object and hasattr(values, "isna"):
        return np.where(np.asarray(values.isna()), None, array)  # type: ignore[call-overload]
    return array


def _read_cells(cells: Any, name: str, alphabets: Mapping[int, Alphabet]) -> Floats:
    columns = cells.shape[-1] if cells.ndim > 1 else 1
    numbers = cells.ravel().tolist()
    for place, cell in enumerate(numbers):
        if isinstance(cell, str):
            step, column = divmod(place, columns)
            alphabet = alphabets.get(column)
            numbers[place] = alphabet.index(cell) if alphabet else None
            if numbers[place] is None:
                cause = "is an unknown symbol" if alphabet else "is text; it must be a number"
                where = f"step {step}" + (f", column {column}" if columns > 1 else "")
                raise InvalidInput(f"{name}, {where}: {cell!r} {cause}")
    try:
        return np.array(numbers, dtype=np.float64).reshape(cells.shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from error
