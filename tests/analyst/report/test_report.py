"""The report's page, and how it writes amounts."""

import html
import re

import numpy as np
import pytest
from support import CREDIT, EVEN, EXAMPLES, gaussian_cases, mixed_frame

from costbench import __version__, compare
from costbench.analyst.options import Units
from costbench.analyst.report.method_words import DESCRIPTIONS
from costbench.analyst.report.money import Money, percent
from costbench.evaluation.intervals import Interval
from costbench.methods.built_in import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_the_page_leads_with_the_money_and_records_how_it_was_made(tmp_path):
    X, y = mixed_frame(400)
    options = {"methods": "rules,bagcost", "folds": 3, "bags": 9, "seed": 7, "per_year": 1e6, "out": tmp_path}
    compare(X.assign(y=y), "y", CREDIT, currency="<i>", **options)
    page = (tmp_path / "report.html").read_text()
    assert re.search(r"<h1>.*&lt;i&gt;|<h1>No saving", page)
    assert "<i>" not in page
    assert page.index("<svg") < page.index("Share of cases") < page.index("The methods that were tried")
    assert f"costbench {__version__} and seed 7" in page
    assert re.search(r"Report of 20\d\d-\d\d-\d\d", page)
    assert "A yearly figure is that of one case times 1,000,000." in page
    assert "They do not explain the decisions of the model (bagcost)" in page or "<h2>The rules" in page
    assert "costbench.compare(data=&lt;DataFrame&gt;, target=&#39;y&#39;" in page
    assert not re.search(r"\b(nan|inf|None)\b", page)


def text_of(page):
    body = page.read_text().partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def test_under_a_limit_the_saving_has_one_figure_and_gains_are_earnings(tmp_path):
    options = {"methods": ["logistic"], "folds": 3, "limit": "call=200", "out": tmp_path}
    result = compare(EXAMPLES / "calls.csv", "subscribed", EXAMPLES / "call-costs.csv", **options)
    text = text_of(tmp_path / "report.html")
    saving = "{:.1f} ({:.1f} to {:.1f})".format(*result.saving)
    assert f"10% (200) 10% {saving}" in text  # the budgets
    assert re.search(rf"logistic [\d.]+ [\d.]+ to [\d.]+ {re.escape(saving)}", text)  # the methods
    assert f"Earns {-result.summary['cost'][0]:.1f} a case" in text
    assert not re.search(r"[Cc]osts? -", text)


def test_without_a_saving_the_headline_is_one_sentence_of_advice():
    result = compare(gaussian_cases(200, 0), "outcome", CREDIT, methods=["logistic"], folds=2)
    assert result.verdict["headline"] == "No saving is shown, so use no model: always predict bad."


def test_copied_rows_are_not_mentioned_at_the_top(tmp_path):
    table = gaussian_cases(300, 3).iloc[[*range(300), *range(50)]].reset_index(drop=True)
    compare(table, "outcome", EVEN, methods=["logistic"], folds=2, out=tmp_path)
    text = text_of(tmp_path / "report.html")
    assert text.index("are copies of") > text.index("What went in")


def test_every_method_is_described():
    assert set(METHODS) <= set(DESCRIPTIONS)


def test_amounts_as_text():
    assert Money(Units(1e5, "EUR"), margin=0.01).quoted(-0.27449) == "EUR -27,400"
    assert Money(Units(1e5, "EUR"), margin=0.1).quoted(-0.27449) == "EUR -27,000"
    money = Money(Units(None, "$"), margin=0.1)
    assert [money.quoted(amount) for amount in (0.318, -0.0012, -1e-12)] == ["$0.32", "$-0.001", "$0.00"]
    assert Money(Units(), 500).with_span(Interval(371.6, 226.6, 485.7)) == "370 (230 to 490)"
    assert money.with_span(Interval(0.5, -np.inf, np.inf)) == "0.50 (any loss to any gain)"
    assert [percent(share) for share in (0, 0.00123, 0.042, 0.5, 0.9991, 1)] == [
        *("0%", "0.12%", "4.2%", "50%", "99.910%", "100%")
    ]
