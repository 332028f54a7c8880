"""The methods' savings on data sets whose costs are stated, and not drawn at random."""

from costbench.study.findings.question import Question

QUESTION = Question(__name__, title="4. Do the paper's answers hold under real costs?")
