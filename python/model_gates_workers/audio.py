"""An audio file as one channel at the model's sample rate."""

from __future__ import annotations

import io
import struct
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy

from model_gates import GateInputError

_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_WIDTHS = {_PCM: (1, 2, 3, 4), _FLOAT: (4, 8)}
# A program that writes to a pipe cannot know the size, and claims about the largest that it can.
_STREAMED_SIZE = 0x7FFF0000


def read_audio(path: str, rate: int) -> Any:
    try:
        data = Path(path).read_bytes()
        frames, own_rate = _read_wav(data) or _read_other(data)
    except OSError as error:
        raise GateInputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, struct.error) as error:
        raise GateInputError(f"cannot read {path}: {error}") from None
    if frames.size == 0 or not numpy.isfinite(frames).all():
        raise GateInputError(f"{path} holds {'a sample that is not finite' if frames.size else 'no sound'}")
    return _resample(frames.mean(axis=1), own_rate, rate).astype(numpy.float32)


def _read_wav(data: bytes) -> tuple[Any, int] | None:
    """Samples from -1 to 1, a column for each channel. `None` for another format or encoding."""
    if data[:4] != b"RIFF" or data[8:12] != b"WAVE":
        return None
    chunks = _chunks(data)
    encoding, channels, rate, _, frame_bytes = struct.unpack_from("<HHIIH", chunks[b"fmt "])
    if encoding == _EXTENSIBLE:
        (encoding,) = struct.unpack_from("<H", chunks[b"fmt "], 24)
    if not channels or not rate:
        raise ValueError("its header has no channel or no sample rate")
    width = frame_bytes // channels
    if width not in _WIDTHS.get(encoding, ()):
        return None

    raw = numpy.frombuffer(chunks[b"data"], numpy.uint8, len(chunks[b"data"]) // frame_bytes * frame_bytes)
    if encoding == _FLOAT:
        samples = raw.view(f"<f{width}").astype(numpy.float64)
    elif width == 1:
        samples = raw / 128 - 1
    else:
        widened = numpy.zeros((len(raw) // width, 4), numpy.uint8)
        widened[:, -width:] = raw.reshape(-1, width)
        samples = widened.view("<i4") / 2**31
    return samples.reshape(-1, channels), rate


def _chunks(data: bytes) -> dict[bytes, bytes]:
    chunks: dict[bytes, bytes] = {}
    at = 12
    while not {b"fmt ", b"data"} <= set(chunks):
        if at + 8 > len(data):
            raise ValueError("it ends before its sound begins")
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = data[at + 8 : at + 8 + size]
        if len(chunks[name]) < size < _STREAMED_SIZE:
            raise ValueError(f"it is cut short: {len(chunks[name]):,} of a chunk's {size:,} bytes are there")
        at += 8 + size + size % 2
    return chunks


def _read_other(data: bytes) -> tuple[Any, int]:
    if find_spec("soundfile") is None:
        raise ValueError("it is no PCM or float WAV. For FLAC, Ogg and MP3, pip install soundfile.")
    import soundfile

    try:
        frames, rate = soundfile.read(io.BytesIO(data), always_2d=True)
    except soundfile.LibsndfileError as error:
        raise ValueError(f"soundfile says: {error.error_string} Save it as WAV or FLAC.") from None
    return frames, rate


def _resample(samples: Any, own_rate: int, rate: int) -> Any:
    """Through the spectrum, so that nothing above the new rate's half folds back into speech."""
    if own_rate == rate:
        return samples
    # Whole seconds keep the ratio exact, and a silent one keeps the end from running into the start.
    seconds = len(samples) // own_rate + 2
    spectrum = numpy.fft.rfft(samples, seconds * own_rate)
    return numpy.fft.irfft(spectrum, seconds * rate)[: -(-len(samples) * rate // own_rate)] * rate / own_rate
