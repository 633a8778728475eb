"""Resizing, cropping and non-maximum suppression."""

import math

import numpy as np

from generators import (
    Array,
    Case,
    Outputs,
    Shape,
    call,
    dtypes,
    forbidden,
    grid,
    op_suite,
    ops,
    suite,
)

CONVENTIONS = ["legacy", "align_corners", "half_pixel_centers"]
PIXELS = [*dtypes.FLOATS, *dtypes.SIGNED, "uint8", "uint16"]

RESIZES = [
    # Whole and fractional ratios each way, one axis kept, both kept, and a single pixel.
    grid(convention=CONVENTIONS, size=[[6, 10], [7, 8], [2, 3], [2, 9], [3, 4], [3, 5], [1, 1]]),
    grid(convention=CONVENTIONS, shape=[[2, 1, 1, 3], [1, 8, 6, 1], [0, 2, 2, 1]], size=[[4, 3]]),
    grid(convention=CONVENTIONS[2:], shape=[[1, 2, 3, c] for c in (4, 7, 9, 17)], size=[[3, 4]]),
    grid(convention=CONVENTIONS[2:], dtype=PIXELS, size=[[4, 3]]),
    grid(convention=CONVENTIONS, size=[[5, 4]], fed_size=[True]),
    forbidden("the conventions exclude each other", convention=["both"], size=[[2, 2]]),
    forbidden("the size is not two positive numbers", size=[[0, 2], [2, -1], [2], [2, 2, 2]]),
    forbidden("these are no images", shape=[[3, 5, 2], [1, 0, 2, 1]], size=[[2, 2]]),
]


def resize(case: Case, op: str, images: Array, size: Shape, convention: str, fed: bool) -> Outputs:
    flags = {name: convention in (name, "both") for name in CONVENTIONS[1:]}
    size_tensor = (case.input if fed else case.constant)(size, "int32", name="size")
    return call(op, case.input(images), size_tensor, **flags)


@op_suite("resize_bilinear", "ResizeBilinear", *RESIZES)
@op_suite(
    "resize_nearest",
    "ResizeNearestNeighbor",
    *RESIZES,
    # Ratios at which a coordinate is a whole number or a half, but not so in float32.
    grid(convention=CONVENTIONS, shape=[[1, 2, 26, 1], [1, 14, 4, 1]], size=[[46, 11], [41, 22]]),
)
def distinct_pixels(
    case: Case,
    op: str,
    size: Shape,
    convention: str = "legacy",
    shape: Shape = (2, 3, 5, 2),
    dtype: str = "float32",
    fed_size: bool = False,
) -> Outputs:
    return resize(case, op, case.draw.distinct(shape, dtype), size, convention, fed_size)


@suite("resize_bilinear", grid(convention=CONVENTIONS))
def same_size_keeps_infinities(case: Case, convention: str) -> Outputs:
    images = case.draw.sprinkle(case.draw.typical([1, 3, 4, 2]), [math.inf, -math.inf, math.nan])
    return resize(case, "ResizeBilinear", images, [3, 4], convention, False)


CROPS = {
    "inside": [[0.1, 0.22, 0.8, 0.93], [0.31, 0.05, 0.6, 0.47]],
    "whole": [[0, 0, 1, 1], [0, 0, 1, 1]],
    "flipped": [[0.9, 0.1, 0.17, 0.7], [0.8, 0.93, 0.1, 0.22]],
    "overhanging": [[-0.3, 0.2, 0.7, 1.4], [0.4, -0.45, 1.3, 0.9]],
    "point": [[0.3, 0.6, 0.3, 0.6], [2, 2, 2, 2]],
}
METHODS = ["bilinear", "nearest"]


@suite(
    "crop_and_resize",
    grid(method=METHODS, boxes=CROPS, size=[[3, 5], [1, 1], [5, 2]]),
    grid(method=METHODS, boxes={"overhanging": CROPS["overhanging"]}, outside=[-7.5]),
    grid(method=METHODS, dtype=[dtype for dtype in PIXELS if dtype != "bfloat16"]),
    grid(method=METHODS, channels=[1, 9]),
    grid(boxes={"none": np.zeros([0, 4])}, images=[[]]),
    forbidden("a box's image does not exist", images=[[0, 3], [-1, 0]]),
    forbidden("each box needs one image", images=[[0]]),
    forbidden("the size is not positive", size=[[0, 2]]),
    forbidden("a box has four numbers", boxes={"three": [[0, 0, 1], [0, 0, 1]]}),
    forbidden("a box is not finite", boxes={"nan": [[0, 0, 1, 1], [0, math.nan, 1, 1]]}),
)
def crop_and_resize(
    case: Case,
    method: str = "bilinear",
    boxes: object = CROPS["inside"],
    images: Shape = (2, 0),
    size: Shape = (4, 3),
    dtype: str = "float32",
    channels: int = 2,
    outside: float = 0,
) -> Outputs:
    return ops.CropAndResize(
        image=case.input(case.draw.distinct([3, 5, 9, channels], dtype)),
        boxes=case.input(boxes, "float32", name="boxes"),
        box_ind=case.input(images, "int32", name="images"),
        crop_size=case.constant(size, "int32"),
        method=method,
        extrapolation_value=outside,
    )


def suppress(
    case: Case,
    version: int,
    boxes: Array,
    scores: Array,
    most: int,
    iou: float,
    floor: float = -100,
    sigma: float = 0,
    pad: bool = False,
) -> Outputs:
    inputs = [case.input(boxes, name="boxes"), case.input(scores, name="scores")]
    inputs.append(case.constant(most, "int32"))
    if version == 1:
        return call("NonMaxSuppression", *inputs, iou_threshold=iou)
    thresholds = [iou, floor, sigma][: {2: 1, 3: 2, 4: 2, 5: 3}[version]]
    inputs += [case.constant(value, boxes.dtype.name) for value in thresholds]
    padding = {"pad_to_max_output_size": pad} if version >= 4 else {}
    return call(f"NonMaxSuppressionV{version}", *inputs, **padding)


VERSIONS = [1, 2, 3, 4, 5]


@suite(
    "non_max_suppression",
    grid(version=VERSIONS, iou=[0, 0.23, 0.61, 1]),
    grid(version=VERSIONS, most=[0, 3]),
    grid(version=VERSIONS, count=[0]),
    grid(version=VERSIONS[1:], dtype=["float16"]),
    grid(version=VERSIONS[2:], floor=[0.5, 0.75]),
    grid(version=[4, 5], floor=[0.5], pad=[True], most=[2, 20]),
    grid(version=[5], sigma=[0.1, 0.5], floor=[0, 0.3], pad=[False, True]),
    forbidden("the threshold is not in [0, 1]", version=[1, 3, 5], iou=[-0.1, 1.5]),
    forbidden("max_output_size is negative", version=[3], most=[-1]),
    forbidden("sigma is negative", version=[5], sigma=[-1]),
)
def non_max_suppression(
    case: Case,
    version: int,
    count: int = 16,
    dtype: str = "float32",
    most: int = 20,
    iou: float = 0.23,
    floor: float = -100,
    sigma: float = 0,
    pad: bool = False,
) -> Outputs:
    """Crowded boxes, with their corners in any order, and scores that do not tie."""
    if count == 0 or most == 0:
        case.allow_zeros()
    low = case.draw.uniform([count, 2], "int32", 0, 4)
    high = low + case.draw.uniform([count, 2], "int32", 2, 6)
    flip = case.draw.typical([count, 2], "bool")
    boxes = np.hstack([np.where(flip, high, low), np.where(flip, low, high)]).astype(dtype)
    scores = (case.draw.distinct([count]) / 16).astype(dtype)
    return suppress(case, version, boxes, scores, most, iou, floor, sigma, pad)


FAR = [20, 20, 21, 21]
SCENES = {
    "overlap_equals_threshold": ([FAR, [0, 0, 2, 2], [0, 0, 2, 1]], [1, 3, 2]),
    "equal_scores": ([FAR, [0, 0, 4, 4], [0, 0, 4, 3], [9, 9, 10, 10]], [1, 2, 2, 2]),
    "removed_box_removes_none": ([[0, 2, 1, 6], [0, 1, 1, 5], [0, 0, 1, 4]], [1, 2, 3]),
    "no_area": ([[1, 1, 1, 3], [1, 1, 1, 3], [0, 0, 4, 4]], [1, 2, 3]),
    "negative_scores": ([FAR, [0, 0, 4, 4], [0, 0, 4, 3]], [-3, -2, -1]),
}


@suite("non_max_suppression", grid(version=[2, 3, 4, 5], scene=SCENES))
def edges(case: Case, version: int, scene: tuple[list[Shape], Shape]) -> Outputs:
    boxes, scores = (np.array(part, "float32") for part in scene)
    return suppress(case, version, boxes, scores, most=10, iou=0.5)


@suite("non_max_suppression", grid(version=VERSIONS[2:]))
def score_equals_threshold(case: Case, version: int) -> Outputs:
    boxes = np.array([FAR, [0, 0, 4, 4], [9, 9, 10, 10]], "float32")
    scores = np.array([1, 3, 2], "float32")
    return suppress(case, version, boxes, scores, most=10, iou=0.5, floor=1)


@suite("non_max_suppression", grid(dtype=["float16", "float32"], tenths=[1, 7]))
def overlap_rounds_to_threshold(case: Case, dtype: str, tenths: int) -> Outputs:
    boxes = np.array([[0, 0, 1, 10], [0, 0, 1, tenths]], dtype)
    return suppress(case, 3, boxes, np.array([1, 2], dtype), most=2, iou=tenths / 10)


@suite("non_max_suppression", forbidden("the shapes do not fit", boxes=[[3, 5], [2, 4], [12]]))
def shapes(case: Case, boxes: Shape) -> Outputs:
    return suppress(case, 3, case.draw.typical(boxes), case.draw.typical([3]), most=2, iou=0.5)
