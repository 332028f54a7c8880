"""Every method's rank, cost and training time, on a page of its own."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="Leaderboard")
