"""Costs by row and actions, from a cost file to a decision."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CREDIT, costbench, write

from costbench import CostMatrix, InputError, mean_cost
from costbench.costs.formula import Formula
from costbench.costs.words import threshold_sentence
from costbench.problems.problem import SideColumns

LIST = """action,actual,cost
approve,bad,0.75 * amount
approve,good,0
decline,bad,0
decline,good,"max(0.02 * amount, 50)"
refer,*,40
"""
LOANS = CostMatrix(
    [["0.75 * amount", 0], [0, "max(0.02 * amount, 50)"], [40, 40]],
    ["bad", "good"],
    ["approve", "decline", "refer"],
)


def read(tmp_path, content, **options):
    return CostMatrix.read(write(tmp_path / "costs.csv", content), **options)


def cost_cell(tmp_path, text, separator=",", **options):
    rows = [["action", "actual", "cost"], ["a", "b", f'"{text}"'], ["b", "a", "1"]]
    return read(tmp_path, "\n".join(map(separator.join, rows)), **options).values[0, 1]


@pytest.mark.parametrize(
    "content",
    [
        LIST,
        LIST.replace("action", "Predicted"),
        LIST.replace("approve,good", "approve,*")
        .replace("decline,bad", "decline,*")
        .replace("refer,*", "refer,BAD,40\nrefer,*"),
        LIST.replace("0.75 * amount", "=.75*`amount`").replace("max(", "MAX ("),
        LIST.replace("0.75 *", "0.75 \u00d7"),
        "action;actual;cost\napprove;bad;0,75*amount\napprove;good;0\ndecline;bad;0\n"
        'decline;good;"max(0,02*amount; 50)"\nrefer;*;40,0\n',
        'action\\actual,good,bad\nrefer,40,40\napprove,0,0.75 * amount\ndecline,"max(0.02 * amount, 50)",0\n',
        'actual\\action,approve,decline,refer,Notes\nbad,0.75*amount,0,40,ok\ngood,0,"max(0.02*amount,50)",40\n',
    ],
)
def test_every_spelling_gives_the_same_costs(tmp_path, content):
    costs = read(tmp_path, content)
    assert (costs.actions, costs.classes, costs.cells) == (LOANS.actions, LOANS.classes, LOANS.cells)


def test_a_workbook_with_formulas_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on our costs"])
    sheet = book.create_sheet()
    for row in pd.read_csv(write(tmp_path / "costs.csv", LIST), header=None).to_numpy().tolist():
        sheet.append(row)
    book.save(tmp_path / "costs.xlsx")
    assert CostMatrix.read(tmp_path / "costs.xlsx").cells == LOANS.cells


def test_decisions_and_their_cost_by_hand():
    rows = pd.DataFrame({"Amount": [100, 10_000, 10_000, 10_000]})
    bad = np.array([0.2, 0.001, 0.2, 0.9])
    probabilities = np.column_stack([bad, 1 - bad])
    expected = [[15, 40, 40], [7.5, 199.8, 40], [1500, 160, 40], [6750, 20, 40]]
    np.testing.assert_allclose(LOANS.expected_costs(probabilities, rows=rows), expected)
    decisions = LOANS.decide(probabilities, rows=rows)
    assert decisions.tolist() == ["approve", "approve", "refer", "decline"]
    y = ["bad", "good", "bad", "good"]
    assert mean_cost(y, decisions, LOANS, rows=rows) == (75 + 0 + 40 + 200) / 4
    assert mean_cost(y, decisions, LOANS, rows=rows, sample_weight=[2, 0, 1, 1]) == (150 + 40 + 200) / 4


def test_as_many_rows_as_classes_are_still_rows():
    assert LOANS.decide([[0.2, 0.8]] * 2, rows={"amount": [1, 1e6]}).tolist() == ["approve", "refer"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 + 3 * x ** 2", 50),
        ("-x ** 2", -16),
        ("2 ** -1 * x", 2),
        ("2 ** 3 ** 2 / x", 128),
        ("x - 2 - 1", 1),
        ("64 / x / 2", 8),
        ("(x + 1) * -(x - 1)", -15),
        ("min(9, x, 7) + max(x,1e1)", 14),
        ("max(0,5*x)", 20),
        ("`unit price (€)` * x", 12),
        ("lambda + x", 5),
    ],
)
def test_arithmetic(text, value):
    columns = {"x": np.array([4.0]), "unit price (€)": np.array([3.0]), "lambda": np.array([1.0])}
    assert Formula.parse(text).evaluate(columns) == [value]


def formulas():
    atoms = st.sampled_from(["x", "y", "2.0", "0.5", "3.0"])

    def longer(parts):
        forms = st.sampled_from(
            ["{} + {}", "{} - {}", "{} * {}", "{} / {}", "({}) * -{}", "min({}, {})", "max({}, {})"]
        )
        return st.builds(str.format, forms, parts, parts) | st.builds("({}) ** 2.0".format, parts)

    return st.recursive(atoms, longer, max_leaves=12)


@given(formulas())
def test_a_formula_means_what_python_means_and_is_written_back_the_same(text):
    formula = Formula.parse(text)
    try:
        expected = eval(text, {"x": 1.7, "y": -0.3})
    except ZeroDivisionError:
        expected = None
    if expected is not None:
        assert formula.evaluate({"x": np.array(1.7), "y": np.array(-0.3)}) == pytest.approx(expected)
    assert Formula.parse(str(formula)) == formula


@given(st.text("x1.,;+-*/()`minax e_[]'\\", max_size=14))
def test_any_text_is_a_cost_or_a_clear_error(text):
    try:
        costs = CostMatrix([[0, text], [1, 0]], ["a", "b"])
    except InputError as error:
        assert "predicting 'a' when it is 'b'" in str(error)
    else:
        assert CostMatrix.from_plain(costs.as_plain()) == costs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd()", "only functions are min and max"),
        ("amount.real", "'.' is out of place"),
        ("amount[0]", "out of place"),
        ("x if y else z", "backticks"),
        ("loan amount * 2", "backticks"),
        ("5% * amount", "0.05"),
        ("amount ^ 2", r"\*\*"),
        ("max(amount)", "two or more"),
        ("(amount", "not closed"),
        ("amount *", "ends too early"),
        ("5-10", "range"),
        ("12/2024", "date"),
        ("(5)", "not a number"),
        ("min(amount, 25,000)", "could belong to a number"),
        ("max(0,02 * amount, 50)", "could belong to a number"),
        ("1,000 * amount", "ambiguous"),
        ("9 ** 9 ** 9 ** 9", "finite"),
        ("(" * 500 + "x" + ")" * 500, "nested"),
        ("x + " * 1000 + "x", "at most 2,000"),
    ],
    ids=lambda value: value[:24],
)
def test_what_is_no_formula_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"costs.csv.*({message})"):
        cost_cell(tmp_path, text)


def test_a_stated_decimal_mark_holds_in_formulas(tmp_path):
    assert cost_cell(tmp_path, "1,500 * x", decimal=".") == "1500 * x"
    assert cost_cell(tmp_path, "1,500 * x", ";", decimal=",") == "1.5 * x"
    assert cost_cell(tmp_path, "max(0,02 * x, 50)", ";") == "max(0.02 * x, 50)"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LIST.replace("approve,good,0\n", ""), "choosing 'approve' when it is 'good' is missing"),
        (LIST + "refer,*,41\n", "line 7: a second cost for choosing 'refer' when it is anything else"),
        (LIST + "*,bad,1\n", "line 7.*An action needs a name"),
        (LIST.replace('"', ""), "line 5.*in quotes"),
        ("action,actual,cost\nrefer,*,40\n", "two or more"),
        ("action\\actual,bad\napprove,5\ndecline,0\n", "only one actual class"),
        ("action\\actual,bad,good\napprove,5,0\ndecline,0,1\nTotal,5,1\n", "line 4.*row of totals"),
    ],
)
def test_faults_in_a_list_of_actions_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_star_covers_classes_that_only_the_data_names(tmp_path):
    costs = read(tmp_path, "action,actual,cost\ncall,*,1\nskip,yes,9\nskip,*,0\n")
    assert costs.for_classes(["maybe", "no", "yes"]).values.tolist() == [[1, 1, 1], [0, 0, 9]]
    assert mean_cost(["no", "yes", "maybe"], ["skip", "skip", "call"], costs) == 10 / 3
    with pytest.raises(InputError, match="do not match"):
        costs.for_classes(["maybe", "no"])
    with pytest.raises(InputError, match="do not match"):
        read(tmp_path, LIST).for_classes(["bad", "good", "late"])


def test_a_star_never_hides_which_class_is_which(tmp_path):
    costs = read(tmp_path, "action,actual,cost\napprove,bad,5\napprove,*,0\ndecline,bad,0\ndecline,*,1\n")
    for columns, decision in ((["bad", "good"], "decline"), (["good", "bad"], "approve")):
        assert costs.decide(pd.DataFrame([[0.99, 0.01]], columns=columns)) == [decision]
    with pytest.raises(InputError, match="order of the probabilities is unknown"):
        costs.decide([[0.99, 0.01]])
    with pytest.raises(InputError, match="Are they spelt alike"):
        mean_cost([0, 1], ["approve"] * 2, costs)
    named = costs.for_classes(["bad", "fair", "good"])
    assert mean_cost(["fair", "good"], ["approve", "decline"], named) == 0.5
    assert mean_cost(["good", "good"], ["approve", "decline"], costs) == 0.5
    with pytest.raises(InputError, match="missing"):
        mean_cost(["bad", None], ["approve"] * 2, costs)


def test_a_class_may_be_named_star(tmp_path):
    costs = read(tmp_path, "predicted,actual,cost\n*,**,5\n**,*,1\n")
    assert costs == CostMatrix([[0, 5], [1, 0]], ["*", "**"])


def test_only_an_action_of_the_classs_name_may_be_left_out(tmp_path):
    costs = read(tmp_path, "action,actual,cost\ngood,bad,5\nbad,good,1\nrefer,*,0.4\n")
    assert (costs.actions, costs.values.tolist()) == (["bad", "good", "refer"], [[0, 1], [5, 0], [0.4, 0.4]])
    assert read(tmp_path, "action,actual,cost\ngood,bad,2 + 3\nbad,bad,0\nbad,*,1\n").cells == CREDIT.cells


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (None, "must be a DataFrame"),
        ({"amounts": [1, 2]}, "Did you mean 'amounts'"),
        ({"amount": [1, np.nan]}, "row 2: the value of 'amount' is missing"),
        (pd.DataFrame({"amount": pd.array([None, 1], "Int64")}), "row 1: the value of 'amount' is missing"),
        ({"amount": [1, np.inf]}, "row 2: the value of 'amount' is infinite"),
        ({"amount": [1, 1e300]}, "row 2: the cost of choosing 'approve' when it is 'bad'"),
        ({"amount": ["a", "b"]}, "needs numbers"),
        (pd.DataFrame({"amount": pd.to_datetime(["2020", "2021"])}), "not dates"),
        ({"amount": [1, 2, 3]}, "3 rows, where 2"),
    ],
)
def test_rows_without_a_cost_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        LOANS.decide([[0.5, 0.5]] * 2, rows=rows)


@pytest.mark.parametrize(("price", "never"), [(0.83, []), (0.84, ["refer"])])
def test_a_referral_is_worth_at_most_the_cost_at_the_threshold(price, never):
    """The other two actions cross at a probability of 1/6, where each costs 5/6."""
    costs = CostMatrix([[0, 1], [5, 0], [price, price]], ["bad", "good"], ["decline", "approve", "refer"])
    assert costs.never_optimal() == never


def test_an_action_is_optimal_if_it_is_on_any_row():
    # At 50 a referral never pays; at 10,000 it does. Approving 0 loses nothing, so declining never pays.
    assert LOANS.never_optimal(rows={"amount": [50, 50.5]}) == ["refer"]
    assert LOANS.never_optimal(rows={"amount": [50, 10_000]}) == []
    assert LOANS.never_optimal(rows={"amount": [0]}) == ["decline", "refer"]


def test_the_thresholds_of_three_actions():
    costs = CostMatrix([[0, 1], [5, 0], [0.4, 0.4]], ["bad", "good"], ["decline", "approve", "refer"])
    assert threshold_sentence(costs) == (
        "Thresholds: choose decline when the probability of bad is above 0.6, refer down to 0.08, "
        "and approve below that."
    )


def test_audit_says_formulas_in_words(tmp_path, capsys):
    assert costbench("audit", write(tmp_path / "costs.csv", LIST + "wait,*,41\n")) == 0
    printed = capsys.readouterr().out
    assert "choosing approve when it is bad costs 0.75 * amount, that is, 0.75 times amount" in printed
    assert "the larger of 0.02 times amount and 50" in printed
    assert "choosing refer when it is good costs 40" in printed
    assert "wait is never optimal: choosing refer never costs more" in printed


def train_on(formula, y, **columns):
    costs = CostMatrix([[0, formula], [1, 0]], ["no", "yes"])
    return costs.for_training(SideColumns({name: np.asarray(v, float) for name, v in columns.items()}), y)


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, amount, rng: y * amount,
        lambda y, amount, rng: (1 - y) * amount,
        lambda y, amount, rng: np.where(y, amount, np.nan),
        lambda y, amount, rng: np.where(y, amount, 5),
        lambda y, amount, rng: y * amount * (rng.random(len(y)) < 0.4),
        lambda y, amount, rng: np.maximum(y, np.arange(len(y)) < 4) * amount,
        lambda y, amount, rng: np.maximum(y, rng.random(len(y)) < 0.05) * amount,
        lambda y, amount, rng: np.where(y, -amount, amount),
    ],
    ids=["zero", "zero when rare", "empty", "one value", "often zero", "stray rows", "many strays", "sign"],
)
def test_a_column_that_gives_the_label_away_is_refused(leak):
    rng = np.random.default_rng(0)
    y = (rng.random(1000) < 0.1).astype(int)
    with pytest.raises(InputError, match="column 'x' gives the label away"):
        train_on("2 * x", y, x=leak(y, rng.uniform(10, 99, 1000), rng))


def test_a_rare_tier_of_high_risk_is_no_leak():
    rng = np.random.default_rng(0)
    is_large = rng.random(20_000) < 0.01
    y = (rng.random(20_000) < np.where(is_large, 0.8, 0.05)).astype(int)
    assert train_on("x", y, x=np.where(is_large, 5000, 100)).by_row


def test_a_formula_can_give_the_label_away_though_its_columns_do_not():
    rng = np.random.default_rng(0)
    y, owed = rng.integers(2, size=300), rng.uniform(10, 99, 300)
    with pytest.raises(InputError, match="formula 'owed - repaid' gives the label away"):
        train_on("owed - repaid", y, owed=owed, repaid=owed * np.where(y, rng.random(300), 1))


@given(st.integers(0, 10_000), st.integers(4, 2000), st.floats(0.02, 0.5), st.floats(0, 1))
def test_an_honest_column_is_not_refused(seed, n_rows, rare, zeros):
    """It is often 0, and larger for the rare class, but says nothing for sure."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < rare).astype(int)
    x = rng.lognormal(y) * (rng.random(n_rows) > zeros)
    assert train_on("x", y, x=x).only[:, 0, 1].max() == x.max()
