import os
import stat
import subprocess
import sys

import pytest

from sklearn_compdist._output import FileKind, atomic_write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses links, modes and devices")
NOTE = FileKind("a note", lambda path: path.read_bytes().startswith(b"note"))


def write(path, content=b"note 2"):
    with atomic_write(path, NOTE) as file:
        file.write(content)


def test_links_and_permissions_stay(tmp_path):
    target, link, plain = tmp_path / "target", tmp_path / "link", tmp_path / "plain"
    link.symlink_to(target)
    plain.touch()
    write(link, b"note 1")
    assert target.stat().st_mode == plain.stat().st_mode
    target.chmod(0o640)
    write(link)
    assert link.is_symlink() and target.read_bytes() == b"note 2"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "out"
    with pytest.raises(FileExistsError, match="is not a note"), atomic_write(path, NOTE):
        path.write_text("ratings")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["ratings"]


def test_an_interrupt_leaves_the_earlier_file(tmp_path):
    write(path := tmp_path / ("n" * 255))
    with pytest.raises(KeyboardInterrupt), atomic_write(path, NOTE) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["note 2"]


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(path)
        assert reader.read() == b"note 2" and path.is_fifo()


def test_standard_output_keeps_what_was_printed_to_a_file(tmp_path):
    program = """
from pathlib import Path
from sklearn_compdist._output import FileKind, atomic_write
print("before")
with atomic_write(Path("/dev/stdout"), FileKind("a note", lambda path: False)) as file:
    file.write(b"note\\n")
print("after")
"""
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "before\nnote\nafter\n"
