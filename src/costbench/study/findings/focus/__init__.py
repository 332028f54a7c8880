"""The focus method against each of the others. It opens the findings of a study that names one."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="One method against the others")
