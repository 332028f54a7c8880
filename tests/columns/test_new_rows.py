"""A saved model reads new rows as its training rows were read."""

import numpy as np
import pandas as pd
import pytest
from support import CREDIT, write

from costbench import InputError, compare, load_model
from costbench.columns.labelled import label_sheet
from costbench.columns.new_rows import NewRows
from costbench.readers.formats import read_sheet


def replay(tmp_path, trained, new, separator=";", new_separator=None, **options):
    """The values and the warnings for `new` cells, after training on `trained` ones."""
    rows = [["x", "z", "y"], *([cell, str(i % 2), "ab"[i % 2]] for i, cell in enumerate(trained * 2))]
    old_file = write(tmp_path / "old.csv", "\n".join(map(separator.join, rows)))
    labelled = label_sheet(read_sheet(old_file, ["y"]), "y", **options)
    text = "\n".join(
        (new_separator or separator).join(row) for row in [["x", "z"], *([cell, "0"] for cell in new)]
    )
    sheet = read_sheet(write(tmp_path / "new.csv", text), ["x", "z"])
    new_rows = NewRows([sheet], labelled.dataset.columns, labelled.form, None)
    return new_rows.predictors(range(len(new_rows)))[:, 0], " ".join(new_rows.warnings)


@pytest.mark.parametrize(
    ("trained", "new", "options", "values"),
    [
        (["10.500", "9"], ["60.500"], {"decimal": ","}, [60500]),
        (["0,5", "9"], ["1,125"], {}, [1.125]),
        (["0.5", "9"], ["1.125"], {}, [1.125]),
        (["0.5", "9"], ["1,125", "0,5"], {}, [1.125, 0.5]),
        (["5%", "7%"], ["6 %", "0"], {}, [0.06, 0]),
        (["$5", "$7"], ["6"], {}, [6]),
        (["5 EUR", "7 EUR"], ["€6"], {}, [6]),
        (["1", "0"], ["TRUE", "false", "1"], {}, [1, 0, 1]),
        (["007", "7"], ["7", "007"], {"nominal": ["x"]}, [1, 0]),
    ],
)
def test_read_as_in_training(tmp_path, trained, new, options, values):
    found, warnings = replay(tmp_path, trained, new, **options)
    assert (found.tolist(), warnings) == (values, "")


@pytest.mark.parametrize(
    ("trained", "new", "options", "message"),
    [
        (["5%", "7%"], ["6"], {}, "line 2, column 'x': '6' is not written as in training, which had '%'"),
        (["5", "7"], ["6%"], {}, "which had no unit"),
        (["$5", "$7"], ["€6"], {}, r"which had '\$'"),
        (["5", "7"], ["1.125"], {}, "ambiguous"),
        (["0.5", "7"], ["1.125"], {"separator": ",", "new_separator": ";"}, "ambiguous"),
        (["0,5", "7"], ["1.125"], {"new_separator": ","}, "ambiguous"),
        (["5", "7"], ["TRUE", "8"], {}, "'TRUE' is not a number"),
        (["5", "7"], ["1", "2", "Total"], {}, "row of totals"),
    ],
)
def test_refused(tmp_path, trained, new, options, message):
    with pytest.raises(InputError, match=message):
        replay(tmp_path, trained, new, **options)


@pytest.mark.parametrize(
    ("trained", "new", "value", "warning"),
    [
        (["250.0", "401"], "250.00", 0, "read '250.00' as '250.0'"),
        (["007", "8"], "7", 0, "read '7' as '007'"),
        (["250.0", "250.00"], "250", np.nan, "a new level in 1 row"),
        (["Ab", "aB"], "AB", np.nan, "a new level in 1 row"),
        (["u", "v"], "1", np.nan, "a new level in 1 row"),
    ],
)
def test_another_spelling_of_a_code_is_never_taken_in_silence(tmp_path, trained, new, value, warning):
    found, warnings = replay(tmp_path, trained, [new], nominal=["x"])
    np.testing.assert_array_equal(found, [value])
    assert warning in warnings


@pytest.mark.filterwarnings("ignore:Column")
def test_a_saved_model_keeps_the_header_the_marks_and_the_decimal_mark(tmp_path):
    rows = ["10.500;bad"] * 20 + ["60.500;good"] * 40 + ["-1;good"] * 2
    options = {"header": ["income", "outcome"], "missing": ["-1"], "decimal": ",", "trust": ["income"]}
    data = write(tmp_path / "old.data", "\n".join(rows))
    compare(data, "outcome", CREDIT, methods=["c45"], **options).model.save(tmp_path / "model.skops")
    model = load_model(tmp_path / "model.skops")
    for content in ("60.500\n10.500\n-1\n", "60.500;?\n10.500;?\n-1;?\n"):
        scores, warnings = model.score(write(tmp_path / "new.data", content))
        assert scores["decision"].tolist() == ["good", "bad", "good"]
        assert warnings == []  # Training had missing values too.
    one_row = {"60.500\n": "good", "9500,5\n": "bad", "6,5e4\n": "good", "Income\n6,5e4\n": "good"}
    for content, decision in one_row.items():
        assert model.predict(write(tmp_path / "one.data", content)).tolist() == [decision]
    assert model.predict(pd.DataFrame({"income": [60500, 60.5]}), force=True).tolist() == ["good", "bad"]
