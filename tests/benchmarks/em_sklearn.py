"""Times scikit-learn's EM step, and the two matrix products in it, for em_benchmark.

Reads the float32 files `rows` and `means`. Prints the step's wall and processor seconds, the
log-likelihood after it, and the products' wall and processor seconds.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
from sklearn.mixture import GaussianMixture  # type: ignore


def least_seconds(work: Callable[[], None], runs: int) -> tuple[float, float]:
    walls, processors = [], []
    for _ in range(runs):
        wall, processor = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        processors.append(time.process_time() - processor)
    return min(walls), min(processors)


def main(columns: int, runs: int) -> None:
    rows = np.fromfile("rows", np.float32).reshape(-1, columns)
    means = np.fromfile("means", np.float32).reshape(-1, columns)
    model = GaussianMixture(len(means), covariance_type="diag")

    def step() -> None:
        # The public fit() would add checks, an initialization and a second E step.
        model.weights_ = np.full(len(means), 1 / len(means), np.float32)
        model.means_ = means
        model.precisions_cholesky_ = np.ones_like(means)
        _, log_shares = model._e_step(rows)
        model._m_step(rows, log_shares)
        assert log_shares.dtype == model.means_.dtype == np.float32

    features = np.hstack([rows, rows * rows])
    slopes = np.hstack([means, means]).T.copy()
    scores = np.empty((len(rows), len(means)), np.float32)

    def products() -> None:
        np.matmul(features, slopes, out=scores)
        np.matmul(scores.T, features)

    step_seconds = least_seconds(step, runs)
    log_likelihood = model.score_samples(rows).mean(dtype=np.float64)
    print(*step_seconds, log_likelihood, *least_seconds(products, runs))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
