import gc
import os
import pickle
import re
import signal
import sys
import tempfile
import tracemalloc
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import congeal
from congeal import _inputs


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_errors_have_the_programs_message(digits):
    with pytest.raises(congeal.UsageError, match=r"^unknown flag: --colour$"):
        congeal.fit(digits.threes, colour="red")
    with pytest.raises(congeal.Error, match=r"^-absent\.tif") as failure:
        congeal.align("-absent.tif")
    assert not isinstance(failure.value, congeal.UsageError)
    with pytest.raises(congeal.Error, match=r"^a\.npy has 2-D points, but b\.npy has 3-D points$"):
        congeal.match(np.ones((4, 2)), np.ones((4, 3)))


@pytest.mark.parametrize("items", [[], np.ones((3, 8, 8), complex), ["a.png", np.ones((8, 8))], np.ma.masked_all((3, 8, 8))])
def test_what_is_no_items_is_refused(items):
    with pytest.raises((TypeError, ValueError)):
        congeal.align(items)


def test_items_that_are_not_ok_are_announced(digits):
    with pytest.warns(congeal.StatusWarning, match="1 blank") as caught:
        found = congeal.fit([*digits.threes[:5], np.zeros((28, 28), np.uint8)], points=40)
    assert caught[0].filename == __file__
    assert not found.ok[5] and np.isnan(found.scores[5]).all()


@pytest.mark.filterwarnings("ignore::congeal.StatusWarning")
def test_files_last_as_long_as_the_result_unless_kept(digits, scratch, tmp_path):
    found = congeal.fit(digits.threes[:5], points=40)
    found.save(tmp_path / "saved")
    points = found.points
    del found
    gc.collect()
    assert not list(scratch.iterdir())
    np.testing.assert_array_equal(points, np.load(tmp_path / "saved/points.npy"))

    congeal.fit(digits.threes[:5], points=40, output=tmp_path / "kept")
    assert congeal.draw(tmp_path / "kept", output=tmp_path / "mean.png").exists()
    with pytest.raises(congeal.Error, match="force"):
        congeal.fit(digits.threes[:5], output=tmp_path / "kept")


def test_a_notebook_gets_the_whole_report_in_a_sandbox(threes):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(threes._repr_html_())
    [(tag, attributes)] = tags
    assert tag == "iframe" and "allow-same-origin" not in attributes["sandbox"]
    assert attributes["srcdoc"].index("<base ") < attributes["srcdoc"].index("<meta ")
    assert "<script" in attributes["srcdoc"] and str(threes.path) not in attributes["srcdoc"] + repr(threes)


@pytest.mark.filterwarnings("ignore::congeal.StatusWarning")
def test_a_result_outlives_a_change_of_folder_and_pickling(digits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("threes.npy", digits.threes[:4])
    found = congeal.align("threes.npy", progress=lambda *_: None)
    monkeypatch.chdir(tmp_path.parent)
    pickled = pickle.dumps(found)
    del found
    gc.collect()
    assert pickle.loads(pickled).aligned.shape == (4, 28, 28)


class Picture:
    """Like a PIL image or a DataFrame, it can only be made an array."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.mark.filterwarnings("ignore::congeal.StatusWarning")
def test_items_and_indices_as_python_writes_them(digits):
    pictures = [Picture(three) for three in digits.threes[:4]]
    np.testing.assert_allclose(congeal.align(pictures, reference=-1).transforms[-1], np.eye(3), atol=1e-9)
    assert len(congeal.morph(pictures[0], pictures[1], frames=3)) == 3
    marks = [[10, 8], [14, 20]]
    pinned, free = (congeal.fit(pictures, points=40, landmarks=known) for known in ({0: marks, 2: marks}, None))
    assert (pinned.points != free.points).any()


def long_job(digits):
    return np.tile(digits.threes, (500, 1, 1))


@pytest.mark.skipif(sys.platform == "win32", reason="has no signals")
def test_progress_is_told_and_ctrl_c_stops_the_program(digits, tmp_path):
    def interrupt(label, done, total):
        assert label and 0 <= done <= total
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        congeal.fit(long_job(digits), progress=interrupt, output=tmp_path / "out")
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert not (tmp_path / "out").exists()


def test_the_bar_shows_the_latest_report(capsys):
    with congeal._process.bar() as show:
        show("reading", 1, 4)
        show("aligning", 3, 4)
    assert "aligning:  75%" in capsys.readouterr().err


class Lazy:
    """Like an HDF5 data set, it gives up a frame at a time."""

    def __init__(self, array):
        self.shape, self.dtype, self.array = array.shape, array.dtype, array

    def __getitem__(self, index):
        assert isinstance(index, int)
        return self.array[index].copy()


def test_a_large_array_is_copied_to_its_file_and_nowhere_else(tmp_path):
    movie = np.arange(64 * 512 * 512, dtype=np.float32).reshape(64, 512, 512)
    for k, (items, same) in enumerate(
        [(movie, movie), (movie[:, ::-1], movie[:, ::-1]), (list(movie), movie), (Lazy(movie), movie)]
    ):
        tracemalloc.start()
        [path] = _inputs.stage(items, tmp_path / str(k)).paths
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 0.6 * movie.nbytes
        np.testing.assert_array_equal(np.load(path, mmap_mode="r"), same)


def test_only_a_whole_mapped_file_is_passed_as_it_is(tmp_path):
    np.save(path := tmp_path / "movie.npy", np.arange(512.0).reshape(8, 8, 8))
    mapped, private = np.load(path, mmap_mode="r"), np.load(path, mmap_mode="c")
    private[0] = -1
    assert _inputs.stage(mapped, tmp_path / "copy").paths == [str(path)]
    for part in (mapped[1:], mapped[::-1], mapped.T, mapped + 1, private):
        np.testing.assert_array_equal(np.load(_inputs.stage(part, tmp_path / "copy").paths[0]), part)


@pytest.mark.filterwarnings("ignore::congeal.StatusWarning")
def test_the_manuals_example(capsys):
    page = Path(__file__).parents[2] / "docs/python.md"
    exec(re.search(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[1], {})  # noqa: S102
    assert float(capsys.readouterr().out) > 0.8
