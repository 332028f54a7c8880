"""Dates, free text and codes predict with no option set, in the comparison and in the saved model."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from support import EVEN, set_up_for

from benchmarks import real_columns as simulated
from benchmarks.real_columns import COSTS
from costbench import InputError, compare, evaluate, load_model
from costbench.columns import new_rows
from costbench.problems.problem import Kind
from costbench.readers import blocks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TABLES = {
    simulated.weekends: "the weekday of order_date is Saturday or Sunday",
    simulated.nights: "the hour of ordered is",
    simulated.winters: "the month of order_date is",
    simulated.new_customers: "the number of days from signup_date to order_date is",
    simulated.notes: "the effect of the words in note on the chance of good is",
    simulated.merchants: "the effect of merchant on the chance of good is",
    simulated.regions: "the effect of zip on the chance of good is",
}


def table_of(simulate, n_rows=1500, has_signal=True, seed=0):
    return simulate(n_rows, has_signal, np.random.default_rng(seed))


def compared(table, **options):
    return compare(table, "outcome", COSTS, **{"methods": ["boosting"], "folds": 3} | options)


@pytest.mark.parametrize("simulate", TABLES, ids=lambda simulate: simulate.__name__)
def test_a_signal_is_shown_and_comes_true_and_noise_is_not(simulate, tmp_path):
    """The best rule saves about 0.35 a row."""
    both = table_of(simulate, 4500)
    both[:3000].to_csv(tmp_path / "past.csv", index=False)
    result = compared(tmp_path / "past.csv", methods=["rules", "boosting"])
    assert result.beats_baseline
    assert result.saving.estimate > 0.2
    assert any(
        TABLES[simulate] in phrase for rule in result.verdict["rules"] for phrase in rule["conditions"]
    )

    result.model.save(tmp_path / "model.skops")
    checked = evaluate(load_model(tmp_path / "model.skops"), both[3000:])
    assert (checked.verdict["promise"], checked.warnings) == ("kept", [])
    assert not compared(table_of(simulate, has_signal=False)).beats_baseline


@pytest.mark.slow
@pytest.mark.parametrize("has_signal", [True, False])
@pytest.mark.parametrize(
    ("simulate", "n_rows"),
    [(simulated.weekends, 2000), (simulated.notes, 2000), (simulated.postcodes, 50_000)],
)
def test_with_default_options(simulate, n_rows, has_signal):
    assert compare(table_of(simulate, n_rows, has_signal), "outcome", COSTS).beats_baseline is has_signal


def test_the_saving_from_codes_with_few_rows_each_is_not_overstated():
    """Many a code has three rows with a test row, and two without it. The saved model keeps none of two."""
    both = simulated.postcodes(30_000, True, np.random.default_rng(0), n_values=4000)
    result = compared(both[:10_000], methods=["logistic"], folds=10)
    came = evaluate(result.model, both[10_000:]).saving.estimate
    assert 0.05 < result.saving.estimate < came + 0.02


def test_rows_of_one_product_are_no_copies_for_having_its_price_but_true_copies_are():
    table = table_of(simulated.merchants, 3000).rename(columns={"merchant": "sku"})
    table["amount"] = table["sku"] * 7 % 1000 / 10
    assert compared(table).saving.estimate > 0.2
    once = simulated.postcodes(1000, False, np.random.default_rng(0))
    assert any(
        "copies of an earlier row" in each
        for each in set_up_for(pd.concat([once] * 2), COSTS, trust=["postcode"]).warnings
    )


def test_a_row_of_units_does_not_turn_a_code_into_a_quantity(tmp_path):
    header, *rows = table_of(simulated.merchants).to_csv(index=False).splitlines()
    (tmp_path / "a.csv").write_text("\n".join([header, "EUR,(number),", *rows]))
    assert set_up_for(tmp_path / "a.csv", COSTS).inputs.labelled.dataset.columns[1].kind is Kind.CODE


def test_no_learner_gets_more_for_more_postcodes():
    table = simulated.postcodes(30_000, True, np.random.default_rng(0), blank=0.3)
    setup = set_up_for(table, COSTS)
    postcode = setup.split_plan.problem.data.columns[1]
    assert len(postcode.texts.values) > 12_000
    _, training = setup.final_training(setup.method("bagcost")).for_method(takes_table=False)
    assert [column.is_numeric for column in training.data.columns] == [True, True]


def test_a_saved_model_holds_no_word_and_no_rare_code(tmp_path):
    table = table_of(simulated.notes, 3000).assign(merchant=table_of(simulated.merchants, 3000)["merchant"])
    table["merchant"] = "M" + table["merchant"].astype(str)
    table["outcome"] = np.where(table["merchant"].str[-1] < "4", "bad", table["outcome"])
    table.loc[:1, "merchant"] = "M77QQQ"
    compared(table).model.save(tmp_path / "model.skops")
    with zipfile.ZipFile(tmp_path / "model.skops") as archive:
        content = b"".join(map(archive.read, archive.namelist())).lower()
    assert table["merchant"].mode()[0].lower().encode() in content
    assert not [
        word for word in ["m77q", "chargeback", *table["note"][0].split()] if word.encode() in content
    ]


def test_a_row_gets_the_same_answer_alone_and_in_a_file_of_many_blocks(tmp_path, monkeypatch):
    table = table_of(simulated.new_customers).assign(
        note=table_of(simulated.notes)["note"], merchant=table_of(simulated.merchants)["merchant"]
    )
    table["outcome"] = np.where(
        table["note"].str.contains("lawyer") | (table["merchant"] % 7 == 0), "bad", table["outcome"]
    )
    model = compared(table).model
    whole = model.predict_proba(table)
    assert np.vstack([model.predict_proba(table[at : at + 1]) for at in range(5)]) == pytest.approx(whole[:5])
    table.to_csv(tmp_path / "new.csv", index=False, date_format="%d/%m/%Y")
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2**11)
    monkeypatch.setattr(new_rows, "RANGE_ROWS", 170)
    assert model.predict_proba(tmp_path / "new.csv") == pytest.approx(whole)


def test_the_report_names_the_users_own_columns_and_the_outputs_repeat_them(tmp_path):
    table = table_of(simulated.new_customers).assign(remark=table_of(simulated.notes)["note"])
    result = compared(table, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "The effect of a code" not in page
    assert "Free text (1): &#39;remark&#39;" in page
    assert "Nothing in the text of 'remark' was written after the decision." in result.verdict["assumptions"]
    assert list(result.held_out)[:3] == ["order_date", "signup_date", "remark"]
    assert list(result.model.score(table[:2])[0])[:3] == ["order_date", "signup_date", "remark"]


def test_new_rows_need_no_date_that_told_nothing():
    table = table_of(simulated.notes).assign(ordered=table_of(simulated.nights)["ordered"])
    table = table[["ordered", "amount", "note", "outcome"]]
    model = compared(table).model
    assert [column.name for column in model.columns] == ["amount", "note"]
    assert np.mean(model.predict(table.drop(columns="ordered")) == table["outcome"]) > 0.75


@pytest.mark.parametrize("has_signal", [True, False])
@pytest.mark.parametrize("simulate", [simulated.weekends, simulated.notes, simulated.merchants])
def test_a_table_with_no_other_column(simulate, has_signal, tmp_path):
    table = table_of(simulate, has_signal=has_signal).drop(columns="amount")
    assert compared(table, methods=["c45", "logistic"], out=tmp_path).beats_baseline is has_signal
    assert len(load_model(tmp_path / "model.skops").predict(table)) == len(table)


def test_a_limit_is_kept_by_a_model_of_text():
    both = table_of(simulated.notes, 4000)
    model = compared(both[:2000], limit={"bad": 200}).model
    calls = sum((model.predict(both[at : at + 250]) == "bad").sum() for at in range(2000, 4000, 250))
    assert 140 < calls < 270


def test_text_that_tells_the_outcome_is_asked_about():
    table = table_of(simulated.notes, has_signal=False)
    table["note"] += np.where(table["outcome"] == "bad", " written off", " repaid")
    with pytest.raises(InputError, match=r"'note' may give the answer away.*--drop.*--trust"):
        set_up_for(table, COSTS)
    assert set_up_for(table, COSTS, trust=["note"])


def test_new_rows_whose_codes_or_dates_are_strange_are_reported():
    table = table_of(simulated.merchants, 3000)
    _, warnings = compared(table).model.score(table.assign(merchant="X" + table["merchant"].astype(str)))
    assert any(
        "'merchant' is unlike the training rows: the model knows hardly any" in each for each in warnings
    )

    table = table_of(simulated.new_customers)
    new = table[:3].assign(signup_date=[pd.Timestamp("1970-01-02"), *table["signup_date"][1:3]])
    scores, _ = compared(table).model.score(new)
    assert ["days from signup_date to order_date" in note for note in scores["note"]] == [True, False, False]


FIRST = [
    f"{a}{b}" for a in ("An", "Be", "Ca", "Do", "El", "Fi") for b in ("na", "ra", "lo", "mi", "to", "su")
]


@pytest.mark.parametrize(
    ("name", "spell", "kind"),
    [
        ("zq", lambda n, word: " ".join(word() for _ in range(8)), Kind.TEXT),
        ("zq", lambda n, word: f"{word().lower()} {word().lower()}", Kind.TEXT),
        ("subject", lambda n, word: f"Re: {word()} {word()} {word()} is late", Kind.TEXT),
        ("title", lambda n, word: f"{word()} {word()} {word()}", Kind.TEXT),
        ("zq", lambda n, word: f"the parcel of kind {FIRST[n % 5]} came very late", "levels"),
        ("product", lambda n, word: f"Item {n % 150}", Kind.CODE),
        ("city", lambda n, word: f"{FIRST[n % 36]} {FIRST[n % 5]}", Kind.TEXT),
        ("city", lambda n, word: FIRST[n % 36] + FIRST[n % 5].lower(), Kind.CODE),
        ("zq", lambda n, word: f"CARD {word()} {word()} {word()}".upper(), Kind.TEXT),
        ("zq", lambda n, word: ";".join(word().lower() for _ in range(3)), Kind.TEXT),
        ("notes", lambda n, word: f"{word().lower()} #{n}", Kind.TEXT),
        ("notes", lambda n, word: f"parcel {FIRST[n % 36]} came late", Kind.TEXT),
        ("address_line_1", lambda n, word: f"{n} {word()} {word()} Road", None),
        ("mobile", lambda n, word: f"+44 7700 9{n % 300:05}", None),
        ("StockCode", lambda n, word: f"8{n % 300:04}A", Kind.CODE),
        ("postcode", lambda n, word: f"AB{n % 97} {n % 10}{word()[:2].upper()}", Kind.CODE),
        ("zq", lambda n, word: f"{word()} {word()}{word().lower()}", None),  # people's names
        ("customer_name", lambda n, word: f"mr {word()} {word()} {word()} {word()}", None),
        ("address", lambda n, word: f"{n} {word()} Road, Great {word()}, {word()}shire", None),
        ("zq", lambda n, word: f"{n:08x}-aa-{n % 7}", None),
        ("email", lambda n, word: f"{word()}.{word()}{n}@example.org", None),
    ],
)
def test_what_is_text_and_what_says_who_a_case_is(name, spell, kind):
    rng = np.random.default_rng(0)
    cells = [spell(n, lambda: str(rng.choice(FIRST))) for n in range(1000)]
    table = table_of(simulated.weekends, 1000, False).drop(columns="order_date").assign(**{name: cells})
    columns = set_up_for(table, EVEN).inputs.labelled.dataset.columns
    assert next((column.kind or "levels" for column in columns if column.name == name), None) == kind
