import numpy as np
import pytest

from seesay.metrics.sparse import Sparse


@pytest.mark.parametrize("cells", [0, 1, 40])
def test_a_sparse_matrix_acts_as_its_dense_form(cells):
    rng, dense = np.random.default_rng(cells), np.zeros((7, 5))
    values, rows, columns = rng.normal(size=cells), rng.integers(6, size=cells), rng.integers(5, size=cells)
    np.add.at(dense, (rows, columns), values)
    matrix, other = Sparse.summed(values, rows, columns, dense.shape), rng.normal(size=(5, 3))
    assert matrix.at(*np.divmod(np.arange(dense.size), 5)) == pytest.approx(dense.ravel())
    assert matrix.times(matrix.values).row_sums() == pytest.approx((dense**2).sum(axis=1))
    assert matrix @ other == pytest.approx(dense @ other)
    assert matrix @ other[:, 0] == pytest.approx(dense @ other[:, 0])
