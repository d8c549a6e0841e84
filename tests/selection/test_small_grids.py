import pytest

from emcore import Gaussian
from emcore.families.gaussian.structures import CODES
from emcore.selection import grid, latest

# mclust's log-likelihoods on iris at k = 3.
MCLUST = {
    "EII": -401.8022, "VII": -384.3141, "EEI": -361.4255, "VEI": -339.4687, "EVI": -340.0856,
    "VVI": -306.8605, "EEE": -256.3540, "VEE": -237.5602, "EVE": -234.1402, "VVE": -215.2409,
    "EEV": -214.8504, "VEV": -186.0733, "EVV": -205.5359, "VVV": -180.1855,
}  # fmt: skip


@pytest.mark.parametrize("seed", [0, 1])
def test_cells_that_do_not_win_still_match_mclust(iris, seed):
    cells = latest(grid(iris[0], [Gaussian(code) for code in CODES], range(1, 5), seed=seed))
    found = {cell.family.covariance: cell.result.log_likelihood for cell in cells if cell.k == 3}
    assert {code: value for code, value in found.items() if value < MCLUST[code] - 0.01} == {}
