"""The coverage of the intervals on the difference between two methods."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="Do the 95% intervals hold the truth?")
