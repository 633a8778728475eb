"""Segment reductions, with sorted and unsorted ids."""

import math

from generators import Array, Case, Outputs, Shape, call, dtypes, forbidden, grid, suite

SORTED = ["Sum", "Mean", "Prod", "Max", "Min"]
UNSORTED = ["Sum", "Prod", "Max", "Min"]


@suite(
    "segment",
    grid(op=SORTED, dtype=dtypes.REALS),
    grid(op=SORTED[:3], dtype=dtypes.COMPLEX),
    grid(op=SORTED, ids=[[0, 0, 0, 0, 0, 0], [0, 1, 2, 3, 4, 5], [2, 2, 2, 3, 3, 3]]),
    grid(op=SORTED, shape=[[6], [6, 17], [6, 2, 4], [6, 0]], index=["int64"]),
    grid(op=SORTED, shape=[[0, 3]], ids=[[]]),
    forbidden("the ids are not sorted", op=SORTED, ids=[[0, 2, 1, 2, 2, 3]]),
    forbidden("an id is negative", op=["Sum"], ids=[[-1, 0, 0, 1, 1, 1]]),
    forbidden("each row needs one id", op=["Sum"], ids=[[0, 1]]),
)
def segment(
    case: Case,
    op: str,
    dtype: str = "float32",
    shape: Shape = (6, 3),
    ids: Shape = (0, 0, 0, 1, 3, 3),
    index: str = "int32",
) -> Outputs:
    data = case.input(case.draw.nonzero(shape, dtype))
    return call(f"Segment{op}", data, case.input(ids, index, name="ids"))


@suite("segment", grid(op=SORTED[:3], dtype=["int8", "uint8", "int32"]))
def wraps(case: Case, op: str, dtype: str) -> Outputs:
    data = case.input(case.draw.wide([6, 4], dtype))
    return call(f"Segment{op}", data, case.constant([0, 0, 0, 0, 1, 1], "int32"))


@suite("segment", grid(dtype=["int8", "uint8"], count=[200, 300]))
def mean_of_more_rows_than_the_dtype_counts(case: Case, dtype: str, count: int) -> Outputs:
    data = case.input(case.draw.wide([count, 4], dtype))
    return call("SegmentMean", data, case.constant([0] * count, "int32"))


@suite("segment", grid(op=["Max", "Min"]))
@suite("unsorted_segment", grid(op=["Max", "Min"], unsorted=[True]))
def infinities(case: Case, op: str, unsorted: bool = False) -> Outputs:
    """With unsorted ids, a segment starts at the dtype's finite limit."""
    data = case.input([-math.inf, math.inf, -math.inf, 1, math.inf], "float32")
    ids = case.constant([0, 1, 2, 2, 2], "int32")
    if unsorted:
        return call(f"UnsortedSegment{op}", data, ids, 3)
    return call(f"Segment{op}", data, ids)


@suite(
    "unsorted_segment",
    grid(op=UNSORTED, dtype=dtypes.REALS),
    grid(op=UNSORTED[:2], dtype=dtypes.COMPLEX),
    grid(op=UNSORTED, ids={"negative": [2, -1, 0, -5, 2, 0], "scalar": 1}),
    grid(op=UNSORTED, shape=[[2, 3], [2, 3, 5]], ids={"matrix": [[3, 0, 0], [1, 3, 0]]}),
    grid(op=UNSORTED, shape=[[6], [6, 17], [6, 0]], index=["int64"]),
    grid(op=UNSORTED[1:], shape=[[0, 3]], ids=[[]]),
    forbidden("an id is too large", op=UNSORTED, count=[3]),
    forbidden("the count is negative", op=["Sum"], count=[-1]),
    forbidden("the data's shape does not start with the ids'", op=["Sum"], ids=[[0, 1]]),
)
def unsorted_segment(
    case: Case,
    op: str,
    dtype: str = "float32",
    shape: Shape = (6, 3),
    ids: Array | Shape = (3, 0, 1, 0, 3, 0),
    count: int = 5,
    index: str = "int32",
) -> Outputs:
    """Segments 2 and 4 are empty."""
    data, segments = case.input(case.draw.nonzero(shape, dtype)), case.input(ids, index, name="ids")
    return call(f"UnsortedSegment{op}", data, segments, case.constant(count, index))


@suite("unsorted_segment")
def short_ids(case: Case) -> Outputs:
    ids, count = case.constant([1, 0, 1], "int16"), case.input(2, "int32", name="count")
    return call("UnsortedSegmentSum", case.random_input([3, 2]), ids, count)
