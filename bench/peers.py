"""Times one peer on the files that the benchmark wrote, and prints its name and its seconds.

Imports and reading are not timed, except for `apply`, which is mostly reading and writing.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import TypeVar

import cv2
import lap
import numpy as np
import ot
import SimpleITK as sitk
import tifffile
from scipy.spatial.distance import cdist

from timing import fastest

Peer = tuple[str, Callable[[], object]]

T = TypeVar("T")
U = TypeVar("U")

INVERSE = cv2.WARP_INVERSE_MAP


def on_all_cores(work: Callable[[T], U], inputs: list[T]) -> list[U]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, inputs))


def point_sets(name: str) -> np.ndarray:
    array: np.ndarray = np.load(name)
    return array.reshape(-1, *array.shape[-2:])


def transport(a: np.ndarray, b: np.ndarray) -> float:
    return float(ot.emd2([], [], cdist(a, b, "sqeuclidean"), numItermax=10**9))


def match() -> Peer:
    a, b = point_sets("a.npy")[0], point_sets("b.npy")[0]
    return "POT", lambda: transport(a, b)


def jonker_volgenant() -> Peer:
    a, b = point_sets("a.npy")[0], point_sets("b.npy")[0]
    return "lap", lambda: lap.lapjv(cdist(a, b, "sqeuclidean"))


def sinkhorn() -> Peer:
    """POT stops on the 2-norm of the misplaced mass; this bound holds its sum to 0.001."""
    a, b = point_sets("a.npy")[0], point_sets("b.npy")[0]
    even, bound = ot.unif(len(a)), 1e-3 / np.sqrt(len(a))
    return "POT", lambda: ot.bregman.sinkhorn_log(even, even, cdist(a, b, "sqeuclidean"), 0.01, 10**5, bound)


def barycentre() -> Peer:
    bags = list(point_sets("bags.npy"))
    weights = [ot.unif(len(bag)) for bag in bags]
    return "POT", lambda: ot.lp.free_support_barycenter(bags, weights, bags[0], numItermax=10)


def distance() -> Peer:
    pairs = list(combinations(point_sets("bags.npy"), 2))
    return "POT", lambda: on_all_cores(lambda pair: transport(*pair), pairs)


def register(reference: np.ndarray, frame: np.ndarray, motion: int) -> np.ndarray:
    """ECC from 64 pixels up. A level that does not converge keeps the answer before it."""
    if len(reference) > 64:
        start = register(cv2.pyrDown(reference), cv2.pyrDown(frame), motion)
        start[:2, 2] *= 2
        start[2:, :2] /= 2
    else:
        start = np.eye(3 if motion == cv2.MOTION_HOMOGRAPHY else 2, 3, dtype=np.float32)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-5)
    try:
        return np.asarray(cv2.findTransformECC(reference, frame, start.copy(), motion, stop)[1])
    except cv2.error:
        return start


def standard_frames() -> list[np.ndarray]:
    movie = np.load("movie.npy") if os.path.exists("movie.npy") else tifffile.imread("movie.tif")
    return [(frame - frame.mean()) / frame.std() for frame in movie.astype(np.float32)]


def to_first(motion: int) -> Peer:
    """One pass to the first frame: the quickest use of ECC, and not the most precise."""
    frames = standard_frames()
    return "OpenCV", lambda: on_all_cores(lambda frame: register(frames[0], frame, motion), frames)


def flow() -> Peer:
    """DIS at its medium preset, in one pass to the first frame."""
    frames = [(128 + 40 * frame).clip(0, 255).astype(np.uint8) for frame in standard_frames()]

    def to_first_frame(frame: np.ndarray) -> object:
        return cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(frames[0], frame, None)

    return "OpenCV", lambda: on_all_cores(to_first_frame, frames)


def volumes() -> Peer:
    """Rigid, over three levels, on a fiftieth of the voxels, in one pass to the first volume."""
    first, *others = map(sitk.GetImageFromArray, standard_frames())

    def to_first_volume(volume: sitk.Image) -> object:
        method = sitk.ImageRegistrationMethod()
        method.SetMetricAsMeanSquares()
        method.SetMetricSamplingStrategy(method.RANDOM)
        method.SetMetricSamplingPercentage(0.02, seed=1)
        method.SetInterpolator(sitk.sitkLinear)
        method.SetShrinkFactorsPerLevel([4, 2, 1])
        method.SetSmoothingSigmasPerLevel([2, 1, 0])
        method.SetOptimizerAsRegularStepGradientDescent(learningRate=2, minStep=0.002, numberOfIterations=100)
        method.SetOptimizerScalesFromPhysicalShift()
        method.SetInitialTransform(sitk.Euler3DTransform([(side - 1) / 2 for side in first.GetSize()]))
        return method.Execute(first, volume)

    return "SimpleITK", lambda: [to_first_volume(volume) for volume in others]


def glyphs() -> Peer:
    """Three passes to the mean."""
    images = list(np.load("threes.npy").astype(np.float32))

    def onto(mean: np.ndarray) -> list[np.ndarray]:
        def move(image: np.ndarray) -> np.ndarray:
            found = register(mean, image, cv2.MOTION_AFFINE)
            return np.asarray(cv2.warpAffine(image, found, (28, 28), flags=cv2.INTER_LINEAR | INVERSE))

        return on_all_cores(move, images)

    def congeal() -> None:
        moved = images
        for _ in range(3):
            moved = onto(np.mean(moved, 0))

    return "OpenCV", congeal


def apply() -> Peer:
    def run() -> None:
        table = np.genfromtxt("transforms.csv", delimiter=",", names=True, comments="~")
        entries = [table[f"m{i}{j}"] for i in range(2) for j in range(3)]
        matrices = np.transpose(entries).reshape(-1, 2, 3)
        movie = tifffile.imread("movie.tif")
        size, flags = movie.shape[:0:-1], cv2.INTER_CUBIC | INVERSE
        moved = on_all_cores(
            lambda t: cv2.warpAffine(movie[t], matrices[t], size, flags=flags),
            list(range(len(movie))),
        )
        tifffile.imwrite("peer.tif", np.array(moved), photometric="minisblack")

    return "OpenCV", run


PEERS: dict[str, Callable[[], Peer]] = {
    "match": match,
    "lap": jonker_volgenant,
    "sinkhorn": sinkhorn,
    "barycentre": barycentre,
    "distance": distance,
    "rigid": lambda: to_first(cv2.MOTION_EUCLIDEAN),
    "translation": lambda: to_first(cv2.MOTION_TRANSLATION),
    "homography": lambda: to_first(cv2.MOTION_HOMOGRAPHY),
    "flow": flow,
    "volumes": volumes,
    "glyphs": glyphs,
    "apply": apply,
}


def main() -> None:
    name, work = PEERS[sys.argv[1]]()
    print(name, fastest(work), sep="\t")


if __name__ == "__main__":
    main()
