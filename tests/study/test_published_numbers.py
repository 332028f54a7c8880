"""The numbers that the docs quote are those of the published results."""

import re

import numpy as np
import pandas as pd
from support import DEFAULT_CONFIG, PUBLISHED, ROOT

from costbench.study.results.contrasts import Contrast


def test_the_published_coverage_is_what_we_require():
    table = pd.read_csv(PUBLISHED / "coverage/method_coverage.csv")
    for _, rows in table.groupby(table["second"] == "none"):
        assert rows["coverage"].mean() >= 0.9
        assert rows["coverage"].min() >= 0.85
        assert rows["width"].mean() <= 1.6


def test_the_published_saving_of_recommended_is_the_full_studys():
    table = pd.read_csv(PUBLISHED / "full/summary.csv").query("cost_model == 'uniform_zero_diagonal'")
    costs = table.pivot(index="dataset", columns="method", values="relative_cost")
    is_default = costs.index.isin(DEFAULT_CONFIG["datasets"])
    for part in (costs[is_default], costs[~is_default]):
        saving, high, low = 1 - np.array(Contrast.of(part["recommended"], part["bagcost"]).ratio)
        assert f"| {saving:.0%} ({low:.0%} to {high:.0%}) |" in (PUBLISHED / "README.md").read_text()


def test_every_figure_in_the_readmes_answers_is_in_the_published_findings():
    answers = (
        (ROOT / "README.md").read_text().split("## What the study finds")[1].split("## Documentation")[0]
    )
    answers = re.sub(r"\[CatBoost costs.*? times\.", "", answers, flags=re.DOTALL)  # The next test has these.
    findings = " ".join(path.read_text() for path in PUBLISHED.rglob("findings.md"))
    number = r"\d+(?:\.\d+)?%|\d\.\d+"
    quoted = re.findall(rf"(?:{number})(?: to (?:{number}))?", " ".join(answers.split()))
    assert len(quoted) > 15
    assert [text for text in quoted if not re.search(rf"(?<![\d.]){re.escape(text)}(?!\d)", findings)] == []


def test_the_published_ratios_to_the_peers_are_their_tables():
    table = pd.read_csv(PUBLISHED / "peers/peers.csv")
    costs = table.pivot(index="dataset", columns="method", values="relative_cost")
    seconds = np.exp(np.log(table["cpu_seconds"]).groupby(table["method"]).mean())
    readme = re.sub(r"\]\(.*?\)", "", " ".join((ROOT / "README.md").read_text().split()))  # without links
    for peer in ("catboost", "autogluon"):
        ratio, low, high = Contrast.of(costs[peer], costs["recommended"]).ratio
        assert f"| {ratio:.2f} ({low:.2f} to {high:.2f}) |" in (PUBLISHED / "README.md").read_text()
        times = seconds[peer] / seconds["recommended"]
        assert f"{ratio - 1:.0%} more ({low - 1:.0%} to {high - 1:.0%}) in {times:.0f} times" in readme
