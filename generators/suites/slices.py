"""Slice and StridedSlice."""

from generators import Case, Outputs, Shape, call, forbidden, grid, refused, suite, table
from generators.movement import OPERAND_FORMS, data, every_dtype, operand


@every_dtype("slice", shape=[3, 4], begin=[1, 1], size=[2, 2])
@suite(
    "slice",
    table("shape begin size", ([3, 4, 5], [1, 0, 2], [2, 3, -1]), **OPERAND_FORMS),
    table(
        "shape begin size",
        ([], [], []),
        ([3, 4], [0, 0], [3, 4]),
        ([3, 4, 2], [1, 0, 0], [-1, -1, -1]),
        ([3, 4, 2], [0, 1, 0], [3, 2, 2]),
        ([5, 3], [0, 2], [5, 1]),
        ([3, 4], [3, 1], [0, 2]),
        ([3, 4], [1, 4], [2, -1]),
        ([0, 4], [0, 1], [-1, 2]),
        ([2, 3, 2, 2, 3, 2], [1, 1, 0, 1, 0, 0], [1, 2, 2, 1, 2, 2]),
        *(([3, 19], [1, 2], [2, width]) for width in (3, 4, 9, 16, 17)),
    ),
    forbidden("the slice is too long", shape=[[4]], begin=[[2]], size=[[3]], fed=[False, True]),
    forbidden("begin is out of range", shape=[[4]], begin=[[-1], [5]], size=[[-1]], fed=[True]),
    refused("a size is below -1", shape=[4], begin=[2], size=[-2], fed=True),
    refused("an axis is missing", shape=[4, 2], begin=[1], size=[1]),
)
def plain(
    case: Case,
    shape: Shape,
    begin: Shape,
    size: Shape,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    x = data(case, shape, dtype)
    return call("Slice", x, operand(case, begin, index, fed), operand(case, size, index, fed))


@suite("slice")
def fed_begin(case: Case) -> Outputs:
    return call("Slice", data(case, [4, 6]), operand(case, [1, 2], fed=True), [2, 3])


MASKS = ("begin", "end", "ellipsis", "new_axis", "shrink_axis")


def encode(subscript: str) -> tuple[list[Shape], dict[str, int]]:
    """The three vectors and the masks for a Python subscript such as `1:,None,...,-1`."""
    items, masks = [], dict.fromkeys(MASKS, 0)
    for position, item in enumerate(subscript.split(",")):
        # What a mask overrides is 1, so that a runtime which reads it goes wrong.
        begin, end, stride = "", "", ""
        if item in ("...", "None"):
            flags = ["ellipsis" if item == "..." else "new_axis"]
        elif ":" not in item:
            begin, end, flags = item, str(int(item) + 1), ["shrink_axis"]
        else:
            begin, end, stride = [*item.split(":"), ""][:3]
            flags = [flag for flag, given in (("begin", begin), ("end", end)) if not given]
        items.append([int(part or 1) for part in (begin, end, stride)])
        for flag in flags:
            masks[flag] |= 1 << position
    vectors: list[Shape] = list(zip(*items, strict=True))
    return vectors, {f"{name}_mask": mask for name, mask in masks.items()}


@every_dtype("strided_slice", shape=[3, 5], at="1:,::-2")
@suite(
    "strided_slice",
    table(
        "shape at",
        ([3, 4, 5], "-1,1:,4:0:-2"),
        index=["int16", "int32", "int64"],
        fed=[False, True],
    ),
    grid(
        shape=[[7]],
        at=[
            *(":", "2:5", "-5:-1", "1::2", ":6:3", "1:6:4", "::9", "-99:99", "5:2", "3:3", "7:"),
            *("::-1", "5:1:-1", "-2::-2", ":0:-3", "99:-99:-1", "6:-8:-2", "6:-1:-1", "2:5:-1"),
            *("-8::-1", "0", "-1", "-7", "None", "...", "2,None"),
        ],
    ),
    grid(
        shape=[[3, 4, 5]],
        at=[
            *("1", "1:", ":,1", ":,:,-2", "2,1,3", "::2,::3,::2", "::-1,1:3,::-1", ":,2:2"),
            *("...,1", "1,...", "1,...,::-2", "1:,2,...,3", "...,1:,:2,3", "...,None", "None,..."),
            *("None,1,None,::2", "None,...,None,2", "1:,None,...,None,None,1:4", ":,:,:,None"),
        ],
    ),
    grid(shape=[[2, 35]], at=[":,1:18", ":,::2", ":,::-1", ":,2:34"]),
    table(
        "shape at",
        ([], "None"),
        ([], "..."),
        ([0, 3], "::-1,1"),
        ([2, 5, 6, 3], ":,1::2,::2,:"),
        ([2, 2, 3, 2, 2, 3], "::-1,1,1:,...,::2"),
    ),
    table(
        "shape at index", ([5], f"{-(2**40)}:{2**40}:2", "int64"), ([5], "1::2147483647", "int32")
    ),
    forbidden("the index is out of range", shape=[[3]], at=["3", "-4"], fed=[False, True]),
    refused("the index is out of range", shape=[0], at="0", fed=True),
    refused("a stride is zero", shape=[3], at="::0", fed=True),
    refused("there are two ellipses", shape=[3, 2], at="...,..."),
    refused("there are too many axes", shape=[3], at=":,:"),
)
def subscript(
    case: Case,
    shape: Shape,
    at: str,
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    vectors, masks = encode(at)
    x = data(case, shape, dtype)
    return call("StridedSlice", x, *(operand(case, v, index, fed) for v in vectors), **masks)


@suite(
    "strided_slice",
    grid(
        masks={
            "shrink_and_begin": {"shrink_axis_mask": 1, "begin_mask": 1},
            "shrink_and_end": {"shrink_axis_mask": 2, "end_mask": 3},
            "shrink_and_new_axis": {"shrink_axis_mask": 3, "new_axis_mask": 1},
            "ellipsis_and_new_axis": {"ellipsis_mask": 1, "new_axis_mask": 1},
            "ellipsis_and_shrink": {"ellipsis_mask": 2, "shrink_axis_mask": 2},
            "spare_bits": {
                "begin_mask": 0b1100,
                "new_axis_mask": 0b1000,
                "shrink_axis_mask": 0b100,
            },
            "all_bits": {"begin_mask": -1, "end_mask": -1},
        }
    ),
)
def odd_masks(case: Case, masks: dict[str, int]) -> Outputs:
    return call("StridedSlice", data(case, [4, 5, 3]), [1, 2], [3, 4], [1, 1], **masks)


@suite(
    "strided_slice",
    refused("a shrunk axis has a negative stride", end=[0], strides=[-1]),
    refused("the vectors differ in length", end=[2, 2], strides=[1]),
)
def invalid(case: Case, end: Shape, strides: Shape) -> Outputs:
    return call("StridedSlice", data(case, [3, 3]), [1], end, strides, shrink_axis_mask=1)
