"""numpy's and pandas' values as data, so that a test compares them with its own copy of those.

Neither library is imported until one of its values is met.
"""

import importlib
from collections.abc import Callable
from typing import Any

from bareme.protocol.values import Codec, class_name

_KINDS_OF_ITEMS = "biufcmMOSU"  # not records, nor raw bytes
_LONG_DOUBLES = "gG"  # Python has no such number

Parts = tuple[Any, ...]


class ArrayCodec(Codec):
    def encode(self, value: Any) -> Any:
        library = str(type(value).__module__).partition(".")[0]
        if library in _TAKE_APART and not isinstance(value, type):
            parts = _TAKE_APART[library](importlib.import_module(library), value)
            if parts:
                return [library, self.encode_all(parts)]
        return super().encode(value)

    def decode(self, tree: list[Any]) -> Any:
        if tree[0] in _BUILD:
            return _BUILD[tree[0]](importlib.import_module(tree[0]), *self.decode_all(tree[1]))
        return super().decode(tree)


def _numpy_parts(np: Any, value: Any) -> Parts:
    is_scalar = isinstance(value, np.generic)
    if isinstance(value, np.dtype):
        return ("dtype", value.str) if value.kind in _KINDS_OF_ITEMS else ()
    if not is_scalar and type(value) is not np.ndarray:
        return ()
    if value.dtype.kind not in _KINDS_OF_ITEMS or value.dtype.char in _LONG_DOUBLES:
        return ()
    items = tuple(np.asarray(value).ravel().tolist())
    return "scalar" if is_scalar else "array", value.dtype.str, value.shape, items


def _build_numpy(np: Any, kind: str, dtype: str, shape: Parts = (), items: Parts = ()) -> Any:
    if kind == "dtype":
        return np.dtype(dtype)
    is_of_objects = np.dtype(dtype).kind == "O"
    array = np.fromiter(items, object) if is_of_objects else np.array(items, dtype)
    return array.reshape(shape)[()] if kind == "scalar" else array.reshape(shape)


def _pandas_parts(pd: Any, value: Any) -> Parts:
    def column(holder: Any) -> Any:
        is_extension = isinstance(holder.dtype, pd.api.extensions.ExtensionDtype)
        return holder.array if is_extension else holder.to_numpy()

    kind = type(value)
    if kind is pd.DataFrame:
        columns = tuple(column(series) for _label, series in value.items())
        return "frame", columns, value.index, value.columns
    if kind is pd.Series:
        return "series", column(value), value.index, value.name
    if kind is pd.RangeIndex:
        return "range", value.start, value.stop, value.step, value.name
    if kind is pd.MultiIndex:
        return "levels", tuple(value.levels), tuple(value.codes), tuple(value.names)
    if isinstance(value, pd.Index):
        has_frequency = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return "index", column(value), value.name, value.freqstr if has_frequency else None
    if kind is pd.Categorical:
        return "categorical", value.codes, value.categories, value.ordered
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return "extension", tuple(value), str(value.dtype)
    if value is pd.NA or value is pd.NaT:
        return (class_name(kind),)
    if kind is pd.Timestamp:
        return "timestamp", value.to_datetime64(), value.tz and str(value.tz)
    if kind is pd.Timedelta:
        return "timedelta", value.to_timedelta64()
    if kind is pd.Period:
        return "period", value.ordinal, value.freqstr
    if kind is pd.Interval:
        return "interval", value.left, value.right, value.closed
    if isinstance(value, pd.api.extensions.ExtensionDtype):
        return "dtype", str(value)
    return ()


def _build_pandas(pd: Any, kind: Any, *parts: Any) -> Any:
    match kind, *parts:
        case "frame", columns, index, labels:
            series = (pd.Series(column, dtype=column.dtype) for column in columns)
            frame = pd.DataFrame(dict(enumerate(series)), index=range(len(index)))
            return frame.set_axis(index).set_axis(labels, axis="columns")
        case "series", column, index, name:
            return pd.Series(column, index, column.dtype, name)
        case "range", start, stop, step, name:
            return pd.RangeIndex(start, stop, step, name=name)
        case "levels", levels, codes, names:
            return pd.MultiIndex(levels, codes, names=names)
        case "index", column, name, frequency:
            index = pd.Index(column, dtype=column.dtype, name=name, tupleize_cols=False)
            return type(index)(index, freq=frequency) if frequency else index
        case "categorical", codes, categories, is_ordered:
            return pd.Categorical.from_codes(codes, categories, is_ordered)
        case "extension", items, dtype:
            return pd.array(list(items), dtype)
        case "timestamp", moment, zone:
            return pd.Timestamp(moment, tz="UTC").tz_convert(zone)
        case "timedelta", duration:
            return pd.Timedelta(duration)
        case "period", ordinal, frequency:
            return pd.Period(ordinal=ordinal, freq=frequency)
        case "interval", left, right, closed:
            return pd.Interval(left, right, closed)
        case "dtype", name:
            return pd.api.types.pandas_dtype(name)
    return {"NAType": pd.NA, "NaTType": pd.NaT}[kind]


_TAKE_APART: dict[str, Callable[[Any, Any], Parts]] = {
    "numpy": _numpy_parts,
    "pandas": _pandas_parts,
}
_BUILD: dict[str, Callable[..., Any]] = {"numpy": _build_numpy, "pandas": _build_pandas}
