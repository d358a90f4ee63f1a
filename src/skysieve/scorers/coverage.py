"""Whether each row lies within reach of any of some points, judged on the values that it has."""

import math

import numpy as np

from skysieve.core.arrays import Array, Bools, Floats
from skysieve.core.compiled import kernel
from skysieve.scorers.kernels import rows_of

BLOCK = 64  # points that are measured together, one to each SIMD lane


class Coverage:
    """The space between `low` and `high` that is within `reach` of one of `points`."""

    def __init__(self, points: Floats, reach: float, low: Floats, high: Floats) -> None:
        count, width = points.shape
        # The last block is filled up with repeats, and a spare feature of zeros stands for gaps.
        padded = np.zeros((count + -count % BLOCK, width + 1), np.float32)
        padded[:, :width] = np.resize(points, (len(padded), width))
        self._blocks = np.ascontiguousarray(padded.reshape(-1, BLOCK, width + 1).swapaxes(1, 2))
        self._limits = low, high, np.float32(reach**2)

    def misses(self, Z: Floats) -> Bools:
        width = self._blocks.shape[1] - 1
        out = np.ones(len(Z), dtype=bool)
        work = np.empty(width + 3, np.uint64), np.empty(width + 3, np.float32)
        totals = np.empty(BLOCK, np.float32)
        _clear_covered(
            rows_of(Z, width, np.float64), self._blocks, *self._limits, *work, totals, out
        )
        return out


@kernel()
def _clear_covered(
    Z: Array,
    blocks: Array,
    low: Array,
    high: Array,
    reach_squared: np.float32,
    at: Array,
    z: Array,
    totals: Array,
    missed: Array,
) -> None:
    width = Z.shape[1]
    for j in range(width + 3):
        at[j], z[j] = width, 0
    for row in range(Z.shape[0]):
        outside = False
        for j in range(width):
            value = Z[row, j]
            outside |= (value < low[j]) | (value > high[j])
            at[j], z[j] = width if math.isnan(value) else j, 0.0 if math.isnan(value) else value
        for block in range(0 if outside else blocks.shape[0]):
            for j in range(0, width, 4):
                j0, j1, j2, j3 = at[j], at[j + 1], at[j + 2], at[j + 3]
                z0, z1, z2, z3 = z[j], z[j + 1], z[j + 2], z[j + 3]
                for k in range(len(totals)):
                    a, b = blocks[block, j0, k] - z0, blocks[block, j1, k] - z1
                    c, d = blocks[block, j2, k] - z2, blocks[block, j3, k] - z3
                    before = totals[k] if j else np.float32(0)
                    totals[k] = before + ((a * a + b * b) + (c * c + d * d))
            near = False
            for k in range(len(totals)):
                near |= totals[k] <= reach_squared
            if near:
                missed[row] = False
                break
