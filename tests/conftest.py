from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """data("iris") is one of the project's datasets, as a DataFrame."""
    return lambda name: pd.read_csv(ROOT / "data" / f"{name}.csv")


@pytest.fixture(scope="session")
def hard():
    """hard("tiny_scale") is one of the hard inputs, as a DataFrame."""
    return lambda name: pd.read_csv(ROOT / "tests" / "hard_inputs" / f"{name}.csv")


@pytest.fixture
def watermelon(data):
    return data("watermelon4")[["density", "sugar content"]].to_numpy()


@pytest.fixture
def iris(data):
    """The measurements, and the species as 0, 1, 2."""
    frame = data("iris")
    return frame.iloc[:, :4].to_numpy(), pd.factorize(frame["species"])[0]
