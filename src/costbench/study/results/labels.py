"""What figures, tables and sentences call the study's learners, kinds of vote, domains and cost models."""

LEARNER_LABELS = {
    "linear": "Linear model",
    "stump": "Stump",
    "pruned": "Pruned C4.5",
    "unpruned": "Unpruned C4.5",
    "nearest": "Nearest neighbour",
}
VOTE_LABELS = {
    "constant": "Constant",
    "bagging": "Bagging, cost-blind",
    "metacost_hard": "MetaCost, hard",
    "metacost": "MetaCost, soft",
    "bagcost_hard": "BagCost, hard",
    "bagcost": "BagCost, soft",
}
# For each built-in cost model: its heading, and what follows "under" in a sentence.
_COST_MODELS = {
    "uniform": ("Uniform", "uniform costs"),
    "prior_ratio": ("Prior ratio", "prior-ratio costs"),
    "uniform_zero_diagonal": ("Uniform, zero diagonal", "uniform costs with a zero diagonal"),
    "prior_ratio_zero_diagonal": ("Prior ratio, zero diagonal", "prior-ratio costs with a zero diagonal"),
    "minority_ratio": ("Minority ratio", "minority-ratio costs"),
    "published": ("Published", "the published costs"),
}
_METHOD_PHRASES = {
    "constant": "the constant",
    "bagging": "cost-blind bagging",
    "metacost_hard": "MetaCost with hard votes",
    "metacost_oob": "MetaCost with out-of-bag votes",
    "metacost_hard_oob": "MetaCost with hard out-of-bag votes",
    "bagcost_hard": "BagCost with hard votes",
    "bagcost_laplace": "BagCost with Laplace votes",
    "bagcost_calibrated": "BagCost with calibrated votes",
}


def model_label(cost_model: str) -> str:
    """A cost model as a heading. A user's own keeps the name that they gave it."""
    return _COST_MODELS[cost_model][0] if cost_model in _COST_MODELS else cost_model


def under(cost_model: str) -> str:
    """A cost model in a sentence, as in "under uniform costs"."""
    return "under " + (
        _COST_MODELS[cost_model][1] if cost_model in _COST_MODELS else f"the cost model {cost_model}"
    )


def method_phrase(method: str, label: str) -> str:
    """A method in a sentence, where a label's comma would confuse."""
    return _METHOD_PHRASES.get(method, label)


def domain_label(domain: str) -> str:
    return domain.replace("_", " ").capitalize()
