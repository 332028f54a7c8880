"""A test file's levels are matched to the training file's."""

import pandas as pd

from costbench.columns.second_file import levels_as_trained
from costbench.readers.frame import sheet_of
from costbench.readers.joined import join


def test_other_spellings_take_that_of_training():
    trained = ["10115", "01234", "red", "250.0", "250.00"]
    new = ["10115.0", "1234", "Red", "250.00", "blue", ""]
    sheet = join(*(sheet_of(pd.DataFrame({"x": cells, "y": "a"}), "frame") for cells in (trained, new)))
    assert levels_as_trained(sheet, "x").to_list() == [
        *trained,
        "10115",
        "01234",
        "red",
        "250.00",
        "blue",
        "",
    ]
