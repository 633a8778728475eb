import numpy as np
import pytest

from generators import dtypes, values


@pytest.fixture
def draw():
    return values.Draw(np.random.default_rng(0))


@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
@pytest.mark.parametrize("maker", ["typical", "nonzero", "wide", "distinct"])
def test_makers_give_the_shape_and_dtype(draw, maker, shape):
    for dtype in dtypes.ALL if maker in ("typical", "distinct") else dtypes.NUMBERS:
        made = getattr(draw, maker)(shape, dtype)
        assert isinstance(made, np.ndarray)
        assert (made.shape, made.dtype) == (shape, dtypes.to_numpy(dtype))


@pytest.mark.parametrize("dtype", [*dtypes.NUMBERS, "string"])
def test_distinct_values_differ(draw, dtype):
    assert len(set(draw.distinct([127], dtype).tolist())) == 127


@pytest.mark.parametrize("dtype", dtypes.FLOATS)
def test_products_of_wide_floats_are_normal(draw, dtype):
    squares = draw.wide([500], dtype).astype(np.float64) ** 2
    info = dtypes.float_info(dtype)
    assert float(info.tiny) <= squares.min() < 1e-3
    assert 1e3 < squares.max() <= float(info.max)


@pytest.mark.parametrize("dtype", dtypes.INTEGERS)
def test_special_integers_reach_both_ends(dtype):
    edges = values.special(dtype)
    assert (edges.min(), edges.max()) == (np.iinfo(dtype).min, np.iinfo(dtype).max)


def test_sprinkle_places_every_value(draw):
    assert sorted(draw.sprinkle(np.zeros((2, 2)), [1, 2, 3]).flat) == [0, 1, 2, 3]
