"""An option is declared once, and reaches both the command line and Python."""

import inspect

import pytest
from support import CREDIT, EXAMPLES, costbench

from costbench import InputError, compare, evaluate
from costbench.analyst.options import Options, default_of, options_of
from costbench.cli.main import build_parser


@pytest.mark.parametrize("function", [compare, evaluate])
def test_the_function_and_the_command_have_the_same_options(function, capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args([function.__name__, "--help"])
    usage = capsys.readouterr().out
    parameters = inspect.signature(function).parameters
    for name in options_of(function.__name__):
        assert f"--{name.replace('_', '-')}" in usage
        assert parameters[name].default == default_of(name)
        assert f"\n{name} : " in function.__doc__


def test_the_released_keywords_are_all_there():
    shared = "limit group decimal header missing weight shares baseline per_year currency out"
    own = "methods folds bags seed jobs drop nominal trust rows classes time test scores save"
    assert set(inspect.signature(compare).parameters) >= {*shared.split(), *own.split()}
    assert set(inspect.signature(evaluate).parameters) >= {*shared.split(), "force"}


@pytest.mark.parametrize("keyword", ["fold", "force", "command"])
def test_a_keyword_that_is_not_compares_is_refused(keyword):
    with pytest.raises(TypeError, match=rf"compare\(\) got an unexpected keyword argument '{keyword}'"):
        compare(EXAMPLES / "loans.csv", "outcome", CREDIT, **{keyword: 3})


def test_the_command_line_gives_the_same_record(monkeypatch):
    seen = {}
    monkeypatch.setattr("costbench.cli.compare.run", lambda options, **_: seen.update(options=options))
    words = "compare d --target y --costs c --out o --drop a,b --drop c --missing -9 --bags 7 --per-year 20"
    assert costbench(*words.split()) == 0
    given = {"drop": ("a", "b", "c"), "missing": -9, "bags": 7, "per_year": 20}
    assert seen["options"] == Options("y", command=f"costbench {words}", **given)


@pytest.mark.parametrize("given", [{"bags": 0}, {"bags": None}, {"folds": 2.5}, {"seed": -1}])
def test_a_whole_number_keeps_its_bounds(given):
    with pytest.raises(InputError, match="must be a whole number from"):
        Options(**given)
