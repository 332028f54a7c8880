"""The entries of `experiments`: real experiments, for the question `logged`."""

from typing import Annotated

from pydantic import Field, FiniteFloat

from costbench.workflow.config.types import KEYED, LISTED, Section, Text, Texts


class ExperimentEntry(Section):
    """A data set whose actions were given at random, and the costs that are assumed for it."""

    action: Text  # the column
    control: Text  # the one action that is free
    gains: Annotated[dict[str, FiniteFloat], Field(min_length=1), KEYED]  # by outcome
    prices: Annotated[list[FiniteFloat], Field(min_length=1), LISTED]  # of any other action
    methods: Texts = ["logistic", "boosting"]
    about: Text = ""  # for the findings
