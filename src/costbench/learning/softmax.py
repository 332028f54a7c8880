"""A small penalised softmax regression, which calibrates models and weighs them in a pool."""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the first axis, which is the class."""
    exponentials = np.exp(scores - scores.max(axis=0))
    exponentials /= exponentials.sum(axis=0)
    return exponentials


def fit_softmax(
    features: np.ndarray, y: np.ndarray, weights: np.ndarray, prior: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, float]:
    """Newton's method for P(c | row) proportional to exp(slopes @ features[:, c, row] + offsets[c]).

    Returns the slopes followed by the offsets, and the penalised loss. `penalty` pulls each towards its
    `prior`, which keeps the answer finite for separable data and for a class without rows.
    """
    n_features, n_classes, n_rows = features.shape
    rows, flat = np.arange(n_rows), features.reshape(n_features, -1)

    def evaluate(theta: np.ndarray) -> tuple[np.ndarray, float]:
        p = softmax((theta[:n_features] @ flat).reshape(n_classes, n_rows) + theta[n_features:, None])
        return p, float(penalty @ (theta - prior) ** 2 / 2 - weights @ np.log(p[y, rows] + 1e-300))

    theta = prior.astype(float)
    p, loss = evaluate(theta)
    for _ in range(100):
        weighted = p * weights
        residuals = weighted.copy()
        residuals[y, rows] -= weights
        gradient = np.concatenate([flat @ residuals.ravel(), residuals.sum(axis=1)]) + penalty * (
            theta - prior
        )
        centred = features - (features * p).sum(axis=1, keepdims=True)
        scaled = centred * weighted
        hessian = np.diag(penalty)
        hessian[:n_features, :n_features] += (
            scaled.reshape(n_features, -1) @ centred.reshape(n_features, -1).T
        )
        hessian[:n_features, n_features:] = scaled.sum(axis=2)
        hessian[n_features:, :n_features] = hessian[:n_features, n_features:].T
        hessian[n_features:, n_features:] += np.diag(weighted.sum(axis=1)) - weighted @ p.T
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-7 * n_rows:
            return theta - step, loss
        while (trial := evaluate(theta - step))[1] > loss:
            step /= 2
        theta, (p, loss) = theta - step, trial
    return theta, loss
