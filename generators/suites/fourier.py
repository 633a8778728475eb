"""Fourier transforms, of lengths that are powers of two, composite and prime."""

from generators import Case, Outputs, Shape, call, dtypes, forbidden, grid, suite

COMPLEX_OF = {"float32": "complex64", "float64": "complex128"}


def transform_name(stem: str, rank: int) -> str:
    return stem if rank == 1 else f"{stem}{rank}D"


STEMS = ["FFT", "IFFT"]


@suite(
    "fft",
    grid(stem=STEMS, rank=[1], shape=[[1], [2], [3, 8], [2, 7], [2, 1, 12], [45], [64], [0, 4]]),
    grid(stem=STEMS, rank=[2], shape=[[4, 8], [2, 3, 5], [1, 6], [6, 1], [3, 0]]),
    grid(stem=STEMS, rank=[3], shape=[[2, 4, 3], [2, 3, 2, 5]]),
    grid(stem=STEMS, rank=[1, 2, 3], shape=[[2, 3, 4]], dtype=["complex128"]),
    forbidden("the input has too few axes", stem=STEMS, rank=[2, 3], shape=[[4]]),
    forbidden("the input has too few axes", stem=STEMS, rank=[1], shape=[[]]),
)
def fft(case: Case, stem: str, rank: int, shape: Shape, dtype: str = "complex64") -> Outputs:
    return call(transform_name(stem, rank), case.random_input(shape, dtype))


@suite(
    "rfft",
    grid(shape=[[2, 16]], lengths=[[1], [2], [7], [8], [15], [16]]),
    grid(shape=[[100], [0, 100]], lengths=[[100]]),
    grid(shape=[[2, 5, 6]], lengths=[[5, 6], [4, 4], [3, 5], [1, 6], [5, 1]]),
    grid(shape=[[2, 3, 4, 5]], lengths=[[3, 4, 5], [2, 3, 4]]),
    grid(shape=[[3, 4, 6]], lengths=[[6], [3, 5], [2, 4, 6]], dtype=["float64"]),
    grid(shape=[[3, 8]], lengths=[[6], [2, 8]], fed_lengths=[True]),
    forbidden("the input is too short", shape=[[3, 4]], lengths=[[5], [4, 4]]),
    forbidden("a length is negative", shape=[[3, 4]], lengths=[[-2]]),
    forbidden("the input has too few axes", shape=[[4]], lengths=[[1, 4]]),
)
def rfft(
    case: Case, shape: Shape, lengths: Shape, dtype: str = "float32", fed_lengths: bool = False
) -> Outputs:
    fft_length = (case.input if fed_lengths else case.constant)(lengths, "int32", name="lengths")
    op = transform_name("RFFT", len(lengths))
    return call(op, case.random_input(shape, dtype), fft_length, Tcomplex=COMPLEX_OF[dtype])


@suite(
    "irfft",
    grid(shape=[[2, 9]], lengths=[[1], [2], [7], [8], [16], [17]]),
    grid(shape=[[51], [0, 51]], lengths=[[100]]),
    grid(shape=[[2, 5, 4]], lengths=[[5, 6], [5, 7], [4, 4], [3, 5], [1, 6], [5, 1]]),
    grid(shape=[[2, 3, 4, 3]], lengths=[[3, 4, 5], [2, 3, 4]]),
    grid(shape=[[3, 4, 4]], lengths=[[6], [3, 5], [2, 4, 6]], dtype=["complex128"]),
    forbidden("the input is too short", shape=[[3, 4]], lengths=[[8], [4, 4]]),
    forbidden("a length is negative", shape=[[3, 4]], lengths=[[-2]]),
)
def irfft(case: Case, shape: Shape, lengths: Shape, dtype: str = "complex64") -> Outputs:
    """The spectrum is arbitrary, so it has imaginary parts that the transform must ignore."""
    spectrum, fft_length = case.random_input(shape, dtype), case.constant(lengths, "int32")
    op = transform_name("IRFFT", len(lengths))
    return call(op, spectrum, fft_length, Treal=dtypes.part_of(dtype))
