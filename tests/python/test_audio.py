"""libsndfile writes the files. A tone is known at every sample rate."""

import struct

import pytest

from model_gates import GateInputError

numpy = pytest.importorskip("numpy")
soundfile = pytest.importorskip("soundfile")
audio = pytest.importorskip("model_gates_workers.audio")


def tone(rate, hertz=440):
    return 0.4 * numpy.sin(2 * numpy.pi * hertz * numpy.arange(rate // 2) / rate)


@pytest.fixture
def without_soundfile(monkeypatch):
    monkeypatch.setattr(audio, "find_spec", lambda name: None)


@pytest.fixture
def write(tmp_path):
    def write_file(samples, rate=16000, name="sound.wav", **options):
        soundfile.write(tmp_path / name, samples, rate, **options)
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("format", ["WAV", "WAVEX"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_wav_needs_no_library(write, without_soundfile, format, subtype):
    path = write(numpy.stack([tone(16000), tone(16000, 1000)], 1), format=format, subtype=subtype)
    numpy.testing.assert_allclose(audio.read_audio(path, 16000), soundfile.read(path)[0].mean(1), atol=1e-7)


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 48000, 96000])
def test_any_sample_rate(write, rate):
    samples = audio.read_audio(write(tone(rate), rate, subtype="FLOAT"), 16000)
    assert len(samples) == 8000
    numpy.testing.assert_allclose(samples[200:-200], tone(16000)[200:-200], atol=1e-3)


def test_what_the_new_rate_cannot_hold_does_not_fold_back(write):
    assert abs(audio.read_audio(write(tone(44100, 15000), 44100), 16000)[200:-200]).max() < 1e-3


@pytest.mark.parametrize(("name", "subtype"), [("sound.flac", "PCM_16"), ("sound.wav", "ULAW")])
def test_other_encodings_go_through_soundfile(write, request, name, subtype):
    path = write(tone(16000), name=name, subtype=subtype)
    numpy.testing.assert_allclose(audio.read_audio(path, 16000), tone(16000), atol=0.01)
    request.getfixturevalue("without_soundfile")
    with pytest.raises(GateInputError, match="pip install soundfile"):
        audio.read_audio(path, 16000)


def test_a_wav_from_a_pipe_with_an_odd_chunk(write):
    path = write(tone(16000))
    data = path.read_bytes()
    path.write_bytes(data[:36] + b"note\1\0\0\0x\0data" + struct.pack("<I", 2**32 - 1) + data[44:])
    numpy.testing.assert_allclose(audio.read_audio(path, 16000), tone(16000), atol=1e-4)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda data: data[:1000], "is cut short: 956 of a chunk's 16,000 bytes"),
        (lambda data: data[:36], "ends before its sound begins"),
        (lambda data: data[:40] + bytes(4), "holds no sound"),
        (lambda data: data[:22] + bytes(2) + data[24:], "no channel"),
        (lambda data: b"words", "Format not recognised"),
    ],
)
def test_a_damaged_file_is_named(write, damage, fault):
    path = write(tone(16000))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(GateInputError, match=f"sound.wav.*{fault}"):
        audio.read_audio(path, 16000)


def test_nan_is_refused(write):
    with pytest.raises(GateInputError, match="not finite"):
        audio.read_audio(write([0.1, numpy.nan], subtype="FLOAT"), 16000)
