import pytest

from generators import grid
from generators.errors import GeneratorError
from generators.registry import Recipe, select


def test_a_grid_is_a_product():
    labels = [point.label for point in grid(shape=[[2, 3], []], keep=[True, None])]
    assert labels == [
        "shape=[2,3],keep=true",
        "shape=[2,3],keep=none",
        "shape=[],keep=true",
        "shape=[],keep=none",
    ]


def test_a_mapping_labels_its_values():
    (point,) = grid(f={"length": len})
    assert (point.label, point.arguments) == ("f=length", {"f": len})


@pytest.mark.parametrize("axis", ["SAME", 3, [], {1, 2}])
def test_an_axis_is_an_ordered_list(axis):
    with pytest.raises(GeneratorError, match="axis padding"):
        grid(padding=axis)


def tile(case):
    return case.random_input([1])


def test_a_name_omits_a_builder_named_after_the_suite():
    assert Recipe("tile", tile, grid(n=[1])[0]).name == "n=1"
    assert Recipe("arrays", tile, grid(n=[1])[0]).name == "tile/n=1"
    assert Recipe("tile", tile, grid()[0]).name == "tile"


def test_suites_are_selected_by_glob_or_module():
    suites = {name: [Recipe(name, tile, grid()[0])] for name in ("pad", "pad_v2", "tile")}
    assert list(select(suites, ["pad*"])) == ["pad", "pad_v2"]
    assert select(suites, ["test_grids"]) == suites
    with pytest.raises(GeneratorError, match="'pda'"):
        select(suites, ["pad", "pda"])
