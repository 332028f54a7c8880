"""The methods' costs across the data sets, and why they differ."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="3. Which method costs least?")
