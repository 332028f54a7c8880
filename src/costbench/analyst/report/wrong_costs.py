"""What wrong costs would do, in words."""

from costbench.analyst.explain.sensitivity import WhatIf
from costbench.analyst.report.money import percent
from costbench.analyst.report.verdict import Verdict

TIMES = {0.25: "a quarter", 0.5: "half", 2: "twice", 4: "four times"}


def sentences(verdict: Verdict) -> list[str]:
    """The worst that doubling a cost or halving a gain would do, and how often a saving remains."""
    what_ifs, money = verdict.what_ifs, verdict.money
    if not what_ifs or verdict.comparison.chosen is verdict.comparison.baseline:
        return []
    adverse = [what_if for what_if in what_ifs if what_if.factor == (0.5 if what_if.is_gain else 2)]
    worse = min(adverse, key=lambda what_if: what_if.saving)
    opening = f"If {varied(worse)} {TIMES[worse.factor]} as much as stated,"
    if not worse.changed:
        found = [f"{opening} the decisions need no change, and {money.saves_or_loses(worse.saving)}."]
    else:
        found = [
            f"{opening} the same decisions {money.saves_or_loses(worse.saving)}.",
            f"Deciding again would {money.saves_or_loses(worse.saving_if_decided_again)}.",
            f"That changes {percent(worse.changed)} of the decisions. The shares become: {shares(worse)}.",
        ]
    if not verdict.comparison.saving.is_shown:
        return found
    n_kept = sum(what_if.saving > 0 for what_if in what_ifs)
    return [
        *found,
        f"With the same decisions, a saving remains in {n_kept} of the {len(what_ifs)} variations.",
    ]


def varied(what_if: WhatIf) -> str:
    """What is varied, as in "the outcome 'bad' costs"."""
    return f"the outcome {what_if.actual!r} {'earns' if what_if.is_gain else 'costs'}"


def shares(what_if: WhatIf) -> str:
    """The actions' shares under the true costs."""
    return ", ".join(f"{action} {percent(share)}" for action, share in what_if.action_shares.items() if share)
