import numpy as np
import pytest

import congeal


@pytest.fixture(scope="session")
def digits():
    return congeal.sample()


@pytest.fixture(scope="session")
def threes(digits):
    return congeal.fit(digits.threes[:12], modes=3, points=60)


@pytest.fixture
def rng():
    return np.random.default_rng(1)
