"""Ops that move blocks of pixels into the channels or the batch, and back."""

import tensorflow as tf

from generators import Case, Outputs, Shape, call, dtypes, forbidden, refused, suite, table
from generators.movement import OPERAND_FORMS, data, every_dtype, operand

FORMATS = ["NHWC", "NCHW"]


@every_dtype("space_to_depth", op="SpaceToDepth", shape=[1, 2, 4, 1], block=2)
@suite(
    "space_to_depth",
    table(
        "shape block",
        ([2, 4, 6, 3], 2),
        ([1, 6, 3, 2], 3),
        ([1, 4, 8, 1], 4),
        ([1, 2, 4, 17], 2),
        op=["SpaceToDepth"],
        layout=FORMATS,
    ),
    table("shape block", ([0, 2, 2, 3], 2), op=["SpaceToDepth"]),
    forbidden(
        "blocks do not tile the image",
        op=["SpaceToDepth"],
        shape=[[1, 3, 4, 1], [1, 4, 3, 1]],
        block=[2],
    ),
    refused("the rank is not 4", op="SpaceToDepth", shape=[2, 2, 2], block=2),
)
@every_dtype("depth_to_space", op="DepthToSpace", shape=[1, 1, 2, 4], block=2)
@suite(
    "depth_to_space",
    table(
        "shape block",
        ([2, 2, 3, 12], 2),
        ([1, 2, 1, 18], 3),
        ([1, 1, 2, 16], 4),
        ([1, 1, 2, 68], 2),
        op=["DepthToSpace"],
        layout=FORMATS,
    ),
    table("shape block", ([0, 2, 2, 4], 2), op=["DepthToSpace"]),
    refused(
        "the channels do not make whole blocks", op="DepthToSpace", shape=[1, 2, 2, 6], block=2
    ),
    refused("the rank is not 4", op="DepthToSpace", shape=[2, 2, 4], block=2),
)
def depth(
    case: Case, op: str, shape: Shape, block: int, layout: str = "NHWC", dtype: str = "float32"
) -> Outputs:
    """`shape` is NHWC, whatever the layout."""
    if layout == "NHWC":
        return call(op, data(case, shape, dtype), block_size=block)
    x = data(case, [shape[axis] for axis in (0, 3, 1, 2)], dtype)
    return case.equivalent(
        call(op, x, block_size=block, data_format=layout),
        lambda: tf.transpose(
            call(op, tf.transpose(x, [0, 2, 3, 1]), block_size=block), [0, 3, 1, 2]
        ),
    )


@every_dtype("space_to_batch", dtypes.REALS, shape=[2, 3, 1], block=[2], paddings=[[1, 0]])
@suite(
    "space_to_batch",
    table("shape block paddings", ([2, 3, 4, 2], [2, 3], [[1, 0], [0, 2]]), **OPERAND_FORMS),
    table(
        "shape block paddings",
        ([2, 4, 6, 3], 2, [[0, 0], [0, 0]]),
        ([2, 3, 4, 1], 3, [[1, 2], [2, 0]]),
        ([2, 4, 6, 1], [2, 2], [[0, 0], [0, 0]]),
        ([2, 5], [3], [[4, 0]]),
        ([1, 3, 17], [2], [[0, 1]]),
        ([2, 4, 2, 3], [2], [[0, 0]]),
        ([2, 2, 4, 2], [1, 2], [[0, 0], [1, 1]]),
        ([2, 2, 3], [1, 1], [[1, 0], [0, 0]]),
        ([1, 2, 3, 4, 2], [2, 3, 2], [[0, 0], [2, 1], [0, 0]]),
        ([0, 4, 1], [2], [[0, 0]]),
    ),
    refused(
        "blocks do not tile the image", shape=[1, 4, 1], block=[2], paddings=[[1, 0]], fed=True
    ),
    refused("a block is empty", shape=[1, 4, 1], block=[0], paddings=[[0, 0]], fed=True),
    refused("a padding is negative", shape=[1, 4, 1], block=[2], paddings=[[-1, 1]], fed=True),
    refused("the block has too many axes", shape=[1, 4], block=[2, 1], paddings=[[0, 0], [0, 0]]),
)
def space_to_batch(
    case: Case,
    shape: Shape,
    block: int | Shape,
    paddings: list[Shape],
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    x, amounts = data(case, shape, dtype), operand(case, paddings, index, fed)
    if isinstance(block, int):
        return call("SpaceToBatch", x, amounts, block_size=block)
    return call("SpaceToBatchND", x, operand(case, block, index, fed), amounts)


@every_dtype("batch_to_space", dtypes.REALS, shape=[4, 2, 1], block=[2], crops=[[1, 0]])
@suite(
    "batch_to_space",
    table("shape block crops", ([12, 2, 2, 2], [2, 3], [[1, 0], [0, 2]]), **OPERAND_FORMS),
    table(
        "shape block crops",
        ([8, 2, 3, 3], 2, [[0, 0], [0, 0]]),
        ([18, 2, 2, 1], 3, [[1, 2], [2, 0]]),
        ([8, 2, 3, 1], [2, 2], [[0, 0], [0, 0]]),
        ([6, 3], [3], [[4, 0]]),
        ([2, 2, 17], [2], [[0, 1]]),
        ([4, 2, 2, 3], [2], [[0, 0]]),
        ([4, 2, 3, 2], [1, 2], [[0, 0], [1, 1]]),
        ([12, 1, 2, 2, 2], [2, 3, 2], [[0, 0], [2, 1], [0, 0]]),
        ([4, 1, 1], [2], [[1, 1]]),
    ),
    refused(
        "the batch does not make whole blocks", shape=[3, 2, 1], block=[2], crops=[[0, 0]], fed=True
    ),
    refused("a block is empty", shape=[2, 2, 1], block=[0], crops=[[0, 0]], fed=True),
    forbidden(
        "a crop is out of range",
        shape=[[2, 2, 1]],
        block=[[2]],
        crops=[[[-1, 0]], [[3, 2]]],
        fed=[True],
    ),
)
def batch_to_space(
    case: Case,
    shape: Shape,
    block: int | Shape,
    crops: list[Shape],
    dtype: str = "float32",
    index: str = "int32",
    fed: bool = False,
) -> Outputs:
    x, amounts = data(case, shape, dtype), operand(case, crops, index, fed)
    if isinstance(block, int):
        return call("BatchToSpace", x, amounts, block_size=block)
    return call("BatchToSpaceND", x, operand(case, block, index, fed), amounts)
