import openpyxl
import pytest
from support import CREDIT, write

from costbench import CostMatrix, InputError

LIST = "predicted,actual,cost\ngood,bad,5\nbad,good,1\n"
GRID = "predicted\\actual,bad,good\nbad,0,1\ngood,5,0\n"
WEKA = "% rows are the actual class\n2 2\n0 1\n5 0\n"


@pytest.mark.parametrize(
    "content",
    [
        LIST,
        GRID,
        "Cost,ACTUAL, Predicted ,note\n1,good,bad,lost sale\n\n5,bad,good,\n0,bad,bad,\n",
        "predicted,actual,cost\ngood,bad,5\nbad,Good,1\n",
        "predicted\\actual,good,bad\nbad,1,0\ngood,0,5\n",
        "\ufeffActual\\Predicted;bad;good\r\nbad;0,0;5,0\r\ngood;1,0;0,0\r\n\r\n",
        "predicted;actual;cost\ngood;bad;5,00 €\nbad;good;EUR 1\nbad;bad;0\n",
        '"predicted" "actual" "cost"\n"good" "bad" 5\n"bad" "good" 1\n',
        "Costs, in euros\n\n" + GRID,
        ",,,\n,predicted \\ actual,bad,good,\n,BAD,0,1,\n,Good,5,0,\n",
        GRID.replace(",", "\t").encode("utf-16"),
    ],
)
def test_every_spelling_gives_the_same_matrix(tmp_path, content):
    assert CostMatrix.read(write(tmp_path / "costs.csv", content)) == CREDIT


@pytest.mark.parametrize("text", [LIST, GRID])
def test_workbooks(tmp_path, text):
    book = openpyxl.Workbook()
    for line in ["Our costs", "", *text.splitlines()]:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "costs.xlsx")
    assert CostMatrix.read(tmp_path / "costs.xlsx") == CREDIT


def test_wekas_rows_are_the_actual_class(tmp_path):
    path = write(tmp_path / "credit.cost", WEKA)
    assert CostMatrix.read(path, classes=["good", "bad"]) == CREDIT
    with pytest.raises(InputError, match="--classes"):
        CostMatrix.read(path)
    with pytest.raises(InputError, match="the size is 2"):
        CostMatrix.read(path, classes=["good", "bad", "ugly"])


@pytest.mark.parametrize("corner", [",", ""])
def test_a_grid_without_a_corner_is_never_guessed(tmp_path, corner):
    path = write(tmp_path / "costs.csv", corner + "bad,good\nbad,0,1\ngood,5,0\n")
    with pytest.raises(InputError, match="--rows"):
        CostMatrix.read(path)
    assert CostMatrix.read(path, rows="predicted") == CREDIT
    assert CostMatrix.read(path, rows="actual").values.tolist() == [[0, 5], [1, 0]]


def test_rows_may_not_contradict_the_corner(tmp_path):
    with pytest.raises(InputError, match="corner says"):
        CostMatrix.read(write(tmp_path / "costs.csv", GRID), rows="actual")
    with pytest.raises(InputError, match="headed 'actual'"):
        CostMatrix.read(write(tmp_path / "costs.csv", GRID.replace("predicted\\", "")), rows="predicted")


@pytest.mark.parametrize(("written", "decimal"), [("5.000", ","), ("5,000", ".")])
def test_thousands_or_decimals_is_asked(tmp_path, written, decimal):
    path = write(tmp_path / "costs.csv", LIST.replace(",", ";").replace("5", written))
    with pytest.raises(InputError, match=r"line 2.*ambiguous"):
        CostMatrix.read(path)
    assert CostMatrix.read(path, decimal=decimal).values[1, 0] == 5000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("predicted,actual,cost\n", "empty"),
        ("predicted,actual,cost\ngood,bad,5\n", "predicting 'bad' when it is 'good' is missing"),
        (LIST + "good,bad,4\n", "line 4: a second cost"),
        (LIST.replace("5", "NaN"), "line 2: the cost of predicting 'good' when it is 'bad': 'NaN'"),
        (LIST.replace("5", "$5").replace("1", "€1"), "line 3.*another currency"),
        (LIST.replace("5", "5%"), "line 2.*is a share"),
        (LIST.replace("5", "($5)"), "line 2.*not a number"),
        (LIST.replace("5", "1e999"), "finite"),
        (LIST.replace("5", "5,5"), "line 2: a surplus cell '5'"),
        (LIST.replace("cost", "cost,note").replace("5", "5,000"), "line 2: the note is the number 000"),
        (LIST.replace("cost", "cost,weight"), "surplus column 'weight'"),
        (GRID.replace("5,0", "5,0,7"), "line 3: a surplus cell '7' in column 4"),
        (GRID.replace("5,0", ",0"), "line 3.*the cell is empty"),
        (GRID.replace("5,0", "inf,0"), "line 3.*infinite"),
        (GRID.replace("good,5", "fine,5"), "'bad', 'good' and the rows are 'bad', 'fine'"),
        ("predicted\\actual," + ",".join(map(str, range(101))) + "\n0,1\n", "too many classes"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"costs.csv.*{message}"):
        CostMatrix.read(write(tmp_path / "costs.csv", content))
