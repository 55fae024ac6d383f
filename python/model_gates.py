"""The Python side of a vitest-model-gates backend. It needs only the standard library.

    from model_gates import serve

    def load(context):
        return {"classify": lambda state, options: my_model(state, options)}

    serve(load)

docs/reference/python.md describes the abilities, and docs/reference/formats.md the protocol.
"""

from __future__ import annotations

import array
import copy
import faulthandler
import inspect
import itertools
import json
import math
import os
import signal
import struct
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

__all__ = ["Context", "DoesNotFitError", "GateInputError", "Tensor", "serve"]

PROTOCOL_VERSION = 1
GREETING = b"\0model-gates\0"

_LENGTHS = struct.Struct("<II")
_LARGEST_EXACT_INTEGER = 2**53 - 1
# These names have always been the protocol's, so a wrong value under one is an error.
_OWN_FACTS = ("context_size", "vision", "device")
# These are called unasked, so a script's own helper of such a name must not pass for one. Each needs this parameter.
_KNOWN_BY = {"input_tokens": "role", "top_tokens": "also", "chat": "request", "chat_prompt": "request"}
_STRUCT_CODES = {
    "float16": "e",
    "float32": "f",
    "float64": "d",
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
    "bool": "?",
}


class DoesNotFitError(Exception):
    """Raise this for an input that the model cannot take whole. A gate records the case as skipped."""


class GateInputError(Exception):
    """Raise this for a wrong option or a missing package. The user sees the message without a traceback."""


@dataclass(frozen=True)
class Context:
    """What `serve` hands to the function that loads the model."""

    device: Mapping[str, str]
    """Where to run: `kind` is "cpu", "hardware" or "software", and `api` may name "cuda", "metal" and so on."""
    options: Mapping[str, Any]
    """The `options` of `python({ script, options })`."""


@dataclass(frozen=True)
class Tensor:
    """Row-major, little-endian values. A result may also hold NumPy arrays and PyTorch tensors as they are."""

    type: str
    dims: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, values: list[float], dims: tuple[int, ...], type: str = "float32") -> Tensor:
        """A tensor from a flat list."""
        return cls(type, dims, struct.pack(f"<{len(values)}{_STRUCT_CODES[type]}", *values))

    def values(self) -> list[float]:
        """The values as a flat list."""
        return list(struct.unpack(f"<{math.prod(self.dims)}{_STRUCT_CODES[self.type]}", self.data))

    def numpy(self) -> Any:
        """A writable NumPy array."""
        import numpy

        return numpy.frombuffer(self.data, "<" + _STRUCT_CODES[self.type]).reshape(self.dims).copy()


def encode_frame(message: object) -> bytes:
    """Two lengths, the JSON text, then the bytes of every tensor in it."""
    binary = bytearray()

    def attach(data: bytes | bytearray | memoryview) -> list[int]:
        start = len(binary)
        binary.extend(data)
        return [start, len(binary) - start]

    def plain(value: Any) -> object:
        if isinstance(value, float) and not math.isfinite(value):
            return {"$float": json.dumps(value)}
        if isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER:
            raise ValueError(f"JavaScript would round {value}. Send it as text, or in an int64 tensor.")
        if value is None or isinstance(value, (str, int, float)):
            return value
        if isinstance(value, Tensor):
            return {"$tensor": {"type": value.type, "dims": list(value.dims), "bytes": attach(value.data)}}
        if isinstance(value, (bytes, bytearray, memoryview)):
            return {"$bytes": attach(value)}
        if isinstance(value, Mapping):
            return {("$" if str(key).startswith("$") else "") + str(key): plain(item) for key, item in value.items()}
        if isinstance(value, (list, tuple, range, array.array)):
            return [plain(item) for item in value]
        return plain(_from_array(value))

    text = json.dumps(plain(message), ensure_ascii=False, separators=(",", ":"))
    # Half of a surrogate pair has no UTF-8 form. Its backslash form is also its JSON escape.
    header = text.encode("utf-8", "backslashreplace")
    return _LENGTHS.pack(len(header), len(binary)) + header + binary


def _from_array(value: Any) -> object:
    """A NumPy array or a PyTorch tensor, known by its members so that neither package is imported."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = (value.float() if "bfloat16" in str(value.dtype) else value).numpy()
    if not hasattr(value, "dtype"):
        raise TypeError(f"cannot send a {type(value).__name__}: return JSON values, bytes, arrays or tensors")
    if value.ndim == 0:
        return value.item()
    if value.dtype.name not in _STRUCT_CODES:
        raise TypeError(f"cannot send an array of {value.dtype.name}")
    return Tensor(value.dtype.name, value.shape, value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes())


def read_frame(stream: IO[bytes]) -> Any:
    """The next message. Raises `EOFError` once the other side has gone."""

    def read(size: int) -> bytes:
        data = stream.read(size)
        if len(data) < size:
            raise EOFError
        return data

    header, binary = map(read, _LENGTHS.unpack(read(_LENGTHS.size)))

    def attached(start: int, size: int) -> bytes:
        return binary[start : start + size]

    def revive(value: dict[str, Any]) -> object:
        if "$float" in value:
            return float(value["$float"])
        if "$bytes" in value:
            return attached(*value["$bytes"])
        if "$tensor" in value:
            tensor = value["$tensor"]
            return Tensor(tensor["type"], tuple(tensor["dims"]), attached(*tensor["bytes"]))
        return {key.removeprefix("$"): item for key, item in value.items()}

    return json.loads(header, object_hook=revive)


class _Worker:
    def __init__(self, load: Callable[[Context], object]) -> None:
        self._load = load
        self._backend: object = {}
        self._streams: dict[int, Iterator[object]] = {}
        self._stream_ids = itertools.count()

    def member(self, name: str) -> Any:
        return self._backend.get(name) if isinstance(self._backend, Mapping) else getattr(self._backend, name, None)

    def fact(self, name: str) -> object:
        """A script may use such a name for something of its own, which must not keep it from opening."""
        try:
            encode_frame(value := self.member(name))
        except Exception:
            if name in _OWN_FACTS:
                raise
            return None
        return value

    def handle(self, method: str, args: list[Any], kwargs: dict[str, Any]) -> object:
        if method == "open":
            self._backend = self._load(Context(**kwargs))
            if self._backend is None:
                raise GateInputError("the function given to serve() returned None. Return the backend's abilities.")
            calls, facts = json.loads(os.environ["MODEL_GATES_ABILITIES"])
            methods = [name for name in calls if callable(self.member(name))]
            for name, parameter in _KNOWN_BY.items():
                if name in methods and not _parameter(self.member(name), parameter):
                    methods.remove(name)
            return {"methods": methods, **{name: self.fact(name) for name in facts}}
        if method == "next":
            # Each row is copied as it comes, since a generator may fill one buffer again and again.
            rows = itertools.islice(self._streams[args[0]], args[1])
            return [_from_array(row) if hasattr(row, "dtype") else copy.copy(row) for row in rows]
        if method == "drop":
            del self._streams[args[0]]
            return None
        if method == "close" and self.member("close") is None:
            return None
        if method in ("embed", "input_tokens"):
            kwargs = _optional_argument(self.member(method), "role", kwargs.get("role"))
        if method == "chat":
            kwargs = _optional_argument(self.member(method), "cache", kwargs.get("cache"))
        result = self.member(method)(*args, **kwargs)
        if method != "score_tokens":
            return result
        # A vocabulary's logits for every position can take gigabytes, so they are pulled a few rows at a time.
        stream_id = next(self._stream_ids)
        self._streams[stream_id] = iter(result)
        return stream_id


def _parameter(function: Callable[..., object], name: str) -> inspect.Parameter | None:
    try:
        return inspect.signature(function).parameters.get(name)
    except ValueError:
        # A native function may have no signature.
        return None


def _optional_argument(function: Callable[..., object], name: str, value: str | None) -> dict[str, object]:
    """A model that treats queries and documents alike, or keeps no cache, need not name the parameter."""
    parameter = _parameter(function, name)
    return {name: value} if parameter and (value or parameter.default is parameter.empty) else {}


def _describe(error: Exception) -> dict[str, str]:
    kind = next((one.__name__ for one in (DoesNotFitError, GateInputError) if isinstance(error, one)), None)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return {
        "name": kind or type(error).__name__,
        "message": str(error),
        "traceback": "".join(traceback.format_exception(type(error), error, frames)),
    }


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the protocol to descriptors of its own, out of reach of `print`, `input` and native code."""
    sys.stdout.flush()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def serve(load: Callable[[Context], object]) -> None:
    """Answers requests until the gate is done. `load` returns an object or a dict that holds the abilities."""
    if sys.stdin.isatty():
        sys.exit("This script is a backend. Start it from a test, with python({ script }).")
    requests, replies = _take_pipes()
    if sys.platform != "win32":
        # A worker that hangs gets this signal before it is killed, and so says where it stood.
        faulthandler.register(signal.SIGUSR1, file=2, all_threads=False)

    worker = _Worker(load)
    reply = GREETING + encode_frame({"protocol": PROTOCOL_VERSION})
    while True:
        replies.write(reply)
        replies.flush()
        try:
            request = read_frame(requests)
        except EOFError:
            return
        try:
            reply = encode_frame({"result": worker.handle(request["method"], request["args"], request["kwargs"])})
        except Exception as error:
            reply = encode_frame({"error": _describe(error)})
