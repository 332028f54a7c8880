"""The findings in Markdown, and the tables in LaTeX."""

import re
import shutil
import subprocess

import pytest
from odd_labels import LONG, MATHS, ODD_LABELS, relabelled
from support import PUBLISHED

from costbench.study.findings.contents import Contents
from costbench.study.findings.writing.latex import as_latex
from costbench.study.findings.writing.pages import write_findings, write_latex_tables
from costbench.study.findings.writing.tables import Table
from costbench.study.results.folder import Results

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture
def oddly_labelled(tmp_path):
    return relabelled(tmp_path, ODD_LABELS)


@pytest.mark.parametrize(
    "folder", ["", "real", "coverage", "confirm", "peers", "rules", "wrong-costs", "logged"]
)
def test_the_published_findings_are_what_the_code_writes(tmp_path, folder):
    folder = PUBLISHED / folder
    write_findings(Results(folder), tmp_path, tmp_path / "figures")
    assert (tmp_path / "findings.md").read_text() == (folder / "findings.md").read_text()


def test_names_stay_text_in_markdown_and_latex(oddly_labelled, tmp_path):
    write_findings(oddly_labelled, tmp_path, tmp_path)
    write_latex_tables(Contents.of(oddly_labelled).tables, oddly_labelled, tmp_path / "tables")
    assert not re.search(r"<b>|(?<!\\)\$", (tmp_path / "findings.md").read_text())
    assert r"a\_b\% \& \#1" in (tmp_path / "tables/ranks.tex").read_text()


def assert_compiles_and_fits(tables, folder, width=6.5):
    body = "".join(f"\\noindent {table}\\par\n" for table in tables)
    preamble = (
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\setlength{{\textwidth}}{{{width}in}}"
    )
    (folder / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    latex = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper"], cwd=folder, capture_output=True, timeout=600
    )
    assert latex.returncode == 0, latex.stdout
    assert not re.findall(rb"Overfull .hbox.*", latex.stdout)


@needs_latex
def test_the_latex_tables_compile_and_fit_a_page(oddly_labelled, tmp_path):
    write_latex_tables(Contents.of(oddly_labelled).tables, oddly_labelled, tmp_path / "tables")
    paths = [*(tmp_path / "tables").iterdir(), *PUBLISHED.rglob("*.tex")]
    tables = {path: path.read_text() for path in paths}
    # The reference says to shrink a table that has a column for each of over ten methods.
    widest = PUBLISHED / "confirm/tables/relative_costs.tex"
    tables[widest] = rf"\resizebox{{\textwidth}}{{!}}{{{tables[widest].strip()}}}"
    assert_compiles_and_fits(list(tables.values()), tmp_path)


@needs_latex
def test_any_character_and_long_labels_compile(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0x4E2D, 0xFB01, 0x1F600]
    formulas = [r"$\mathbb{R}, \text{a b}, \boldsymbol{w}, \dfrac{1}{2}, \operatorname{f}$", "$Δ ≤ é$ 5%"]
    tables = [
        as_latex(Table(["Character"], [[chr(code)] for code in codes[start : start + 40]]))
        for start in range(0, len(codes), 40)
    ]
    tables.append(as_latex(Table(["Method"], [[label] for label in formulas]), math_labels=formulas))
    tables.append(as_latex(Table(["Pair", "Cost"], [[f"{LONG} against {LONG}", "0.85 (0.79 to 0.91)"]])))
    tables.append(as_latex(Table(["Data set", *[LONG] * 7], [["iris", *["0.133"] * 7]])))
    assert_compiles_and_fits(tables, tmp_path)


def test_latex_sets_signs_and_the_mathematics_that_was_asked_for():
    labels = [MATHS, f"{MATHS} as text", "Δ µ ≤ é² 中"]
    table = Table([f"{MATHS} minus $1"], [[f"{MATHS} / $1"], *([label] for label in labels[1:])])
    latex = as_latex(table, labels=labels, math_labels=[MATHS])
    assert rf"{MATHS} / \$1" in latex
    assert r"\$k\$-NN, \$\textbackslash{}alpha = 0.5\$ as text" in latex
    assert r"$\Delta$ $\mu$ $\leq$ \'{e}\textsuperscript{2} {[}U+4E2D]" in latex
    narrow = as_latex(Table([MATHS], [["1"]]), math_labels=[MATHS])
    assert r"$k$-NN,\\$\alpha = 0.5$\end" in narrow


@needs_latex
def test_a_table_takes_the_largest_font_that_fits_a_column_if_any_does(tmp_path):
    def table(columns):
        return Table(["Method", *["Cost"] * columns], [["BagCost, calibrated", *["0.133"] * columns]])

    fitted = [as_latex(table(columns), 3.25) for columns in (2, 4, 6)]
    assert [re.match(r"{\\(\w+)", latex)[1] for latex in fitted] == ["normalsize", "small", "scriptsize"]
    assert_compiles_and_fits(fitted, tmp_path, 3.25)
    assert as_latex(table(9), 3.25) == as_latex(table(9))
