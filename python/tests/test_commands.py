import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import congeal

pytestmark = pytest.mark.filterwarnings("ignore::congeal.StatusWarning")


def scene(shape, shift, seed=0):
    """Blobs that are moved by shift, which is (x, y) or (x, y, z)."""
    rng = np.random.default_rng(seed)
    places = np.stack(np.indices(shape)[::-1], -1) - np.asarray(shift)
    centres = rng.uniform(0, 1, (60, len(shape))) * shape[::-1]
    image = sum(rng.uniform(0.3, 1) * np.exp(-((places - centre) ** 2).sum(-1) / 12) for centre in centres)
    return image.astype(np.float32)


SHIFTS = np.array([[0, 0], [2.5, -1], [-3, 0.5], [1, 2], [-1.5, -2], [0.5, 3]])
MOVIE = np.array([scene((56, 64), shift) for shift in SHIFTS])
INNER = np.s_[..., 8:-8, 8:-8]


@pytest.fixture(scope="module")
def steady():
    return congeal.align(MOVIE, reference=0, transform="translation")


def hill(rng, side=14):
    x, y = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].reshape(2, -1)
    z = rng.uniform(0.5, 0.8) * np.exp(-6 * ((x - 0.4) ** 2 + y**2)) + 0.3 * np.exp(-9 * ((x + 0.5) ** 2 + (y - 0.4) ** 2))
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.r_[np.c_[corner, corner + side, corner + 1], np.c_[corner + 1, corner + side, corner + side + 1]]
    return SimpleNamespace(vertices=np.c_[x, 0.7 * y, z], faces=faces)


def test_every_command_has_a_function():
    listing = subprocess.run([sys.executable, "-m", "congeal", "--help"], capture_output=True, text=True, check=True).stdout
    commands = set(re.findall(r"^  ([a-z]+)  ", listing, re.MULTILINE)) - {"help", "completion"}
    assert "align" in commands and commands <= set(congeal.__all__)


def test_align_gives_matrices_and_frames(steady):
    assert steady.transforms.shape == (6, 3, 3) and steady.ok.all()
    np.testing.assert_allclose(steady.transforms[:, :2, 2], SHIFTS, atol=0.1)
    assert steady.aligned.dtype == MOVIE.dtype
    np.testing.assert_allclose(steady.aligned[INNER], np.broadcast_to(MOVIE[0], MOVIE.shape)[INNER], atol=0.06)
    assert list(steady.table["name"][:2]) == ["items.npy#0", "items.npy#1"]


def test_lists_paths_and_layouts_agree(steady, tmp_path):
    np.save(tmp_path / "movie.npy", MOVIE)
    for items in (list(MOVIE), iter(MOVIE), np.asfortranarray(MOVIE), MOVIE.astype(">f4"), tmp_path / "movie.npy"):
        found = congeal.align(items, reference=0, transform="translation", results_only=True)
        np.testing.assert_array_equal(found.transforms, steady.transforms)
        np.testing.assert_array_equal(found.aligned, steady.aligned)


def test_items_of_unlike_size_come_back_as_a_list():
    items = [frame[: 56 - k % 3] for k, frame in enumerate([*MOVIE, *MOVIE])]
    found = congeal.align(items, reference=0, transform="translation")
    np.testing.assert_allclose(found.transforms[:, :2, 2], [*SHIFTS, *SHIFTS], atol=0.1)
    for moved in (found.aligned, congeal.apply(found, items)):
        assert [frame.shape for frame in moved] == [frame.shape for frame in items]


def test_apply_takes_results_matrices_and_points(steady):
    for transforms in (steady, steady.transforms, steady.transforms[:, :2]):
        np.testing.assert_array_equal(congeal.apply(transforms, MOVIE), steady.aligned)
    spots = congeal.apply(steady, {"frame": [0, 1], "x": [20, 22.5], "y": [30, 29], "note": ["a", "b"]})
    np.testing.assert_allclose([spots["x"], spots["y"]], [[20, 20], [30, 30]], atol=0.1)
    assert list(spots["note"]) == ["a", "b"]
    points = np.tile([10.0, 12.0], (6, 4, 1))
    np.testing.assert_allclose(congeal.apply(steady, points, inverse=True), points + SHIFTS[:, None], atol=0.1)


def test_a_later_run_joins_the_frame(steady):
    np.testing.assert_allclose(congeal.align(MOVIE[2:4], model=steady).transforms[:, :2, 2], SHIFTS[2:4], atol=0.1)


def test_volumes():
    shifts = np.array([[0, 0, 0], [1.5, -1, 0.5], [-1, 0.5, -1], [0.5, 1, 1]])
    volumes = np.array([scene((24, 32, 32), shift) for shift in shifts])
    for items, axes in ((volumes, "TZYX"), (list(volumes), "ZYX")):
        found = congeal.align(items, axes=axes, reference=0, transform="translation")
        np.testing.assert_allclose(found.transforms[:, :3, 3], shifts, atol=0.1)
        assert np.shape(found.aligned) == volumes.shape
    np.testing.assert_allclose(congeal.apply(found.transforms, volumes, axes="TZYX"), found.aligned, atol=1e-5)


def test_warps_and_their_fields(tmp_path):
    warped = congeal.align(MOVIE, warp=True)
    np.testing.assert_allclose(congeal.apply(warped, MOVIE), warped.aligned, atol=1e-4)
    assert len(list(congeal.fields(warped, tmp_path / "fields", item=[1, 4]).glob("displacement/*"))) == 2


def test_homographies():
    tilted = congeal.align(MOVIE, transform="homography")
    np.testing.assert_array_equal(tilted.transforms[:, 2, 0], tilted.table["m20"])
    np.testing.assert_allclose(congeal.apply(tilted.transforms, MOVIE), tilted.aligned, atol=1e-4)


def test_fit_project_and_draw(digits, threes):
    assert threes.points.shape == threes.aligned.shape == (12, 60, 2) and threes.scores.shape == (12, 3)
    assert threes.missing.shape == (12, 60) and not threes.missing.any()
    posed = np.einsum("tij,tnj->tni", threes.transforms[:, :2, :2], threes.aligned) + threes.transforms[:, None, :2, 2]
    np.testing.assert_allclose(posed, threes.points, atol=1e-3)
    assert congeal.project(threes, digits.threes[20:25]).scores.shape == (5, 3)
    mean, drawn = congeal.draw(threes), congeal.draw(threes, scores=[[0, 0, 0], threes.scores[0]])
    np.testing.assert_array_equal(drawn[0], mean.reshape(drawn[0].shape))
    assert (drawn[1] != drawn[0]).any() and len(congeal.draw(threes, mode=1, steps=5)) == 5


def test_meshes_and_landmarks(rng):
    meshes, marked = [hill(rng) for _ in range(5)], [50, 100, 130]
    model = congeal.fit(meshes, points=128, groups=["a", "a", "b", "b", "b"])
    assert model.transforms.shape == (5, 4, 4)
    carried = congeal.transfer(model, meshes, {1: meshes[1].vertices[marked]})
    np.testing.assert_allclose(carried, [mesh.vertices[marked] for mesh in meshes], atol=0.2)


def test_track():
    model = congeal.fit(MOVIE, bag="photo", modes=2, results_only=True)
    found = congeal.track(model, MOVIE[:3], results_only=True)
    assert found.scores.shape == (3, 2)
    centres = found.transforms @ [32, 28, 1]
    np.testing.assert_allclose(centres[:, :2] - centres[0, :2], SHIFTS[:3], atol=1)


def test_match_distance_and_morph(digits, rng):
    a, order = rng.normal(size=(50, 3)), rng.permutation(50)
    found = congeal.match(a[order], a + 1e-3)
    np.testing.assert_array_equal(found.pairs, np.c_[np.arange(50), order])
    assert found.cost == pytest.approx(150e-6)
    assert congeal.match([[0, 0], [5, 5]], [[5, 6], [1, 0]]).pairs.tolist() == [[0, 1], [1, 0]]
    np.testing.assert_allclose(congeal.distance([a, a + [3, 4, 0]]), [[0, 5], [5, 0]], atol=1e-6)  # noqa: RUF005
    frames = congeal.morph(digits.threes[0], digits.threes[1], frames=4)
    np.testing.assert_array_equal(frames[[0, -1]], digits.threes[:2])


def test_density(rng):
    transforms = np.tile(np.eye(3), (30, 1, 1))
    transforms[:, :2, :2] += rng.normal(0, 0.02, (30, 2, 2))
    transforms[7, 0, 0] = 2
    assert congeal.density(transforms).argmin() == 7
    assert congeal.density(transforms, at=transforms[:2], bandwidth=0.1).shape == (2,)


def test_classify_returns_the_examples_own_keys(digits):
    chosen = np.isin(digits.labels, [0, 1])
    items, truth = digits.digits[chosen], digits.labels[chosen]
    zeros, ones = items[truth == 0], items[truth == 1]
    found = congeal.classify(items, {0: zeros[0], 1: list(ones[:2])}, truth=truth)
    assert (found.labels == truth).mean() == found.summary["accuracy"] > 0.9
    found = congeal.classify(items, {"007": zeros[0], "=1+1": [ones[0], ones[1][1:]]})
    assert set(found.labels) == {"007", "=1+1"}
    with pytest.raises(ValueError, match="folder"):
        congeal.classify(items, {"../up": zeros[0]})


def test_discover(digits):
    chosen = np.isin(digits.labels, [0, 1])
    found = congeal.discover(digits.digits[chosen], classes=2)
    agreement = ((found.groups == 1) == (digits.labels[chosen] == 0)).mean()
    assert max(agreement, 1 - agreement) > 0.9
