"""Writing files: modes, drafts and CSV cells."""

import csv
import io
import stat

import pytest
from support import write

from costbench.common.files import atomic, write_rows, write_text
from costbench.study.results.reading import read_table
from costbench.workflow.work_files.archive import archive_writer, join_parts


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_and_its_draft_is_never_more_open(tmp_path, mode):
    path = write(tmp_path / "model", "old")
    path.chmod(mode)
    with atomic(path) as draft:
        assert mode_of(draft) & ~mode == 0
        write_text(draft, "new")  # A model is saved to a draft in this way, through a draft of its own.
        assert mode_of(draft) & ~mode == 0
    assert (path.read_text(), mode_of(path)) == ("new", mode)


def test_a_new_file_has_the_usual_mode(tmp_path):
    write_text(tmp_path / "ours", "text")
    assert mode_of(tmp_path / "ours") == mode_of(write(tmp_path / "plain", "text"))


def test_a_failed_write_leaves_the_file_and_no_draft(tmp_path):
    path = write(tmp_path / "table", "old")
    with pytest.raises(OSError, match="full"), atomic(path) as draft:
        draft.write_text("ne")
        raise OSError("full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table", "old")]


@pytest.mark.parametrize("cell", ["a\rb", "a\nb", "a\r\nb", "a\r", "a\r\n"])
def test_a_cell_with_a_line_break_is_quoted(cell):
    file = io.StringIO(newline="")
    write_rows(file, [["id", "note"], [1, cell]])
    assert file.getvalue() == f'id,note\n1,"{cell}"\n'
    assert list(csv.reader(io.StringIO(file.getvalue(), newline="")))[1] == ["1", cell]


def test_a_carriage_return_survives_the_way_to_a_result_table(tmp_path):
    with archive_writer(tmp_path / "part.zip", dataset="loans", cost_model="bank") as archive:
        archive.table("single_actions", [{"action": "a\rb", "total_cost": 1}])
    join_parts([tmp_path / "part.zip"], "single_actions", tmp_path)
    assert read_table(tmp_path / "single_actions.csv")["action"].tolist() == ["a\rb"]
