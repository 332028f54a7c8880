"""Learning from logs of past decisions, and judging the result on them."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="What can be learnt from a log of past decisions?")
