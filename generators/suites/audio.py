"""The front end of a speech model: DecodeWav, AudioSpectrogram and Mfcc."""

import struct
from collections.abc import Callable

import numpy as np

from generators import Array, Case, Outputs, Shape, forbidden, grid, ops, refused, suite, table


def chunk(name: str, body: bytes) -> bytes:
    return name.encode() + struct.pack("<I", len(body)) + body


def format_chunk(
    channels: int = 2, encoding: int = 1, bits: int = 16, frame: int = 0, extra: bytes = b""
) -> bytes:
    frame, rate = frame or channels * bits // 8, 8000
    fields = struct.pack("<HHIIHH", encoding, channels, rate, rate * frame, frame, bits)
    return chunk("fmt ", fields + extra)


def wav(*chunks: bytes) -> bytes:
    return chunk("RIFF", b"WAVE" + b"".join(chunks))


def data_chunk(samples: Array) -> bytes:
    """Its last byte is not NUL, which a string in a .npy file cannot end in."""
    return chunk("data", samples.astype("<i2").tobytes()[:-1] + b"\x01")


Layout = Callable[[bytes], bytes]

LAYOUTS: dict[str, Layout] = {
    "stereo": lambda data: wav(format_chunk(), data),
    "mono": lambda data: wav(format_chunk(1), data),
    "three_channels": lambda data: wav(format_chunk(3), data),
    "long_format": lambda data: wav(format_chunk(extra=b"\0\0"), data),
    "padded": lambda data: wav(chunk("JUNK", b"data"), chunk("bext", b""), format_chunk(), data),
    "tagged": lambda data: wav(format_chunk(), chunk("fact", b"1234"), data, chunk("LIST", b"ab")),
    "tag_cut_short": lambda data: wav(format_chunk(), data, chunk("LIST", b"abcd")[:-2]),
    "no_samples": lambda _: wav(format_chunk(), chunk("data", b""), chunk("LIST", b"ab")),
}
BROKEN: dict[str, Layout] = {
    "not_riff": lambda data: b"RIFX" + wav(format_chunk(), data)[4:],
    "tag_first": lambda data: wav(chunk("LIST", b"ab"), format_chunk(), data),
    "floats": lambda data: wav(format_chunk(encoding=3), data),
    "8_bits": lambda data: wav(format_chunk(bits=8), data),
    "no_channels": lambda data: wav(format_chunk(0), data),
    "wrong_frame_size": lambda data: wav(format_chunk(frame=2), data),
    "extensible": lambda data: wav(format_chunk(extra=bytes(24)), data),
    "no_data": lambda _: wav(format_chunk(), chunk("LIST", b"ab")),
    "two_data": lambda data: wav(format_chunk(), data, data),
    "cut_short": lambda data: wav(format_chunk(), data)[:-5] + b"\x01",
}


@suite(
    "decode_wav",
    grid(layout=LAYOUTS),
    grid(channels=[-1, 1, 3], samples=[0, 5, 12]),
    grid(channels=[0, 3]),
    grid(fed=[False]),
    forbidden("it is not a WAV file of 16-bit PCM", layout=BROKEN),
    refused("a size is below -1", samples=-2),
)
def decode_wav(
    case: Case,
    layout: Layout = LAYOUTS["stereo"],
    channels: int = -1,
    samples: int = -1,
    fed: bool = True,
) -> Outputs:
    drawn = case.draw.uniform([18], "float64", -32768, 32767)
    drawn[:3] = -32768, 32767, 0
    contents = (case.input if fed else case.constant)(layout(data_chunk(drawn)), "string")
    return ops.DecodeWav(contents=contents, desired_channels=channels, desired_samples=samples)


SIGNALS: dict[str, Callable[[Array], Array]] = {
    "noise": lambda x: x,
    "tone": lambda x: np.sin(0.7 * np.arange(len(x)))[:, None] + x / 100,
    "falls_silent": lambda x: x * (np.arange(len(x)) < len(x) // 2)[:, None],
    "faint": lambda x: x * np.where(np.arange(len(x)) < len(x) // 2, 1, 1e-6)[:, None],
}


@suite(
    "audio_spectrogram",
    table(
        "shape window stride",
        ([40, 1], 16, 8),
        ([41, 2], 12, 5),
        ([30, 3], 5, 9),
        ([7, 1], 2, 1),
        ([17, 1], 17, 100),
        ([300, 1], 160, 80),
        squared=[False, True],
    ),
    table("shape window stride", ([7, 2], 8, 1), ([20, 0], 8, 4)),
    table("shape window stride", ([64, 1], 16, 16), signal=SIGNALS),
    refused("the window is too short", shape=[9, 1], window=1, stride=1),
    refused("the stride is not positive", shape=[9, 1], window=4, stride=0),
    refused("there is no axis of channels", shape=[9], window=4, stride=2),
)
def audio_spectrogram(
    case: Case,
    shape: Shape,
    window: int,
    stride: int,
    squared: bool = False,
    signal: Callable[[Array], Array] = SIGNALS["noise"],
) -> Outputs:
    x = case.input(signal(case.draw.uniform(shape, "float32", -1, 1)), "float32")
    return ops.AudioSpectrogram(
        input=x, window_size=window, stride=stride, magnitude_squared=squared
    )


@suite(
    "mfcc",
    grid(shape=[[1, 2, 129], [2, 3, 33], [1, 0, 9]], rate=[8000, 16000]),
    # Forty bands over nine bins leave most of them empty.
    grid(shape=[[1, 2, 9]], count=[1, 40]),
    table("bands count", (1, 1), (7, 7), (20, 10), limits=[(0, 4000), (300, 3400.5)]),
    # No bin lies in the first range, and the spectrum ends before each of the others does.
    grid(limits=[(10, 20), (20, 4050), (20, 8000)]),
    grid(fed=[True]),
    forbidden("it is no range of frequencies", limits=[(-1, 100), (500, 500)]),
    forbidden("the bands cannot give that many coefficients", count=[0, 41]),
    forbidden("it is no spectrogram", shape=[[2, 33], [1, 2, 1]]),
    refused("the rate is not positive", rate=0),
)
def mfcc(
    case: Case,
    shape: Shape = (1, 2, 65),
    rate: int = 8000,
    limits: tuple[float, float] = (20, 4000),
    bands: int = 40,
    count: int = 13,
    fed: bool = False,
) -> Outputs:
    if limits[1] >= rate:
        case.allow_zeros()
    return ops.Mfcc(
        spectrogram=case.input(np.square(case.draw.wide(shape, octaves=4))),
        sample_rate=(case.input if fed else case.constant)(rate, "int32", name="rate"),
        lower_frequency_limit=limits[0],
        upper_frequency_limit=limits[1],
        filterbank_channel_count=bands,
        dct_coefficient_count=count,
    )


@suite("mfcc", grid(signal=SIGNALS))
def from_a_file(case: Case, signal: Callable[[Array], Array]) -> Outputs:
    """The front end of a keyword spotter, which pads a short recording with silence."""
    samples = 30000 * signal(case.draw.uniform([200, 1], "float32", -1, 1))
    contents = case.input(wav(format_chunk(1), data_chunk(samples)), "string")
    audio, rate = ops.DecodeWav(contents=contents, desired_channels=1, desired_samples=360)
    power = ops.AudioSpectrogram(input=audio, window_size=120, stride=80, magnitude_squared=True)
    return ops.Mfcc(spectrogram=power, sample_rate=rate, dct_coefficient_count=10)
