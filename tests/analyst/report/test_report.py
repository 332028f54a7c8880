"""The report's page, and how it writes amounts."""

import re

import pytest
from support import CREDIT, mixed_frame

from costbench import __version__, compare
from costbench.analyst.options import Units
from costbench.analyst.report.method_words import DESCRIPTIONS
from costbench.analyst.report.money import Money, percent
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
    assert "costbench.compare(data=&lt;DataFrame&gt;, target=&#39;y&#39;" in page
    assert not re.search(r"\b(nan|inf|None)\b", page)


def test_every_method_is_described():
    assert set(METHODS) <= set(DESCRIPTIONS)


def test_amounts_as_text():
    assert Money(Units(1e5, "EUR"), 2).quoted(-0.27449) == "EUR -27,400"
    assert Money(Units(None, "$"), 2).quoted(-0.001) == "$0.00"
    assert [percent(share) for share in (0, 0.00123, 0.042, 0.5, 0.9991, 1)] == [
        *("0%", "0.12%", "4.2%", "50%", "99.910%", "100%")
    ]
