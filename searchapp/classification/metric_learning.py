"""Learn a linear map under which each point's nearest neighbours are its classmates."""

from typing import ClassVar, Self

import numpy as np
from scipy.optimize import minimize

from searchapp.classification.base import Floats, Labels, Matrix, Transformer, even_sample
from searchapp.classification.margins import Loss, Neighbourhoods, cosine_lmnn_loss, lmnn_loss, pflmnn_loss

# A step costs the square of this, and more points than this say little more about one small matrix.
MAX_POINTS = 5000


class _MetricLearner(Transformer):
    """L-BFGS from the identity. `components_` is L, and `loss_` what remains after `n_iter_` steps."""

    _target_metric: ClassVar[str] = "euclidean"
    targets: int
    max_iter: int

    def fit(self, X: Matrix, y: Labels) -> Self:
        points, classes = self._training_data(X, y)
        sample = even_sample(classes, MAX_POINTS)
        data = Neighbourhoods.nearest(points[sample], classes[sample], self.targets, self._target_metric)
        identity = np.eye(points.shape[1])

        def objective(flat: Floats) -> Loss:
            loss, gradient = self._loss(flat.reshape(identity.shape).astype(points.dtype), data)
            return loss, gradient.ravel().astype(float)

        limits = {"maxiter": self.max_iter, "maxfun": 2 * self.max_iter}
        result = minimize(objective, identity.ravel(), jac=True, method="L-BFGS-B", options=limits)
        self.components_ = result.x.reshape(identity.shape).astype(points.dtype)
        self.loss_, self.n_iter_ = float(result.fun), max(result.nit, 1)
        return self

    def transform(self, X: Matrix) -> Floats:
        return self._rows(X) @ self.components_.T  # type: ignore[no-any-return]

    def _loss(self, mapping: Floats, data: Neighbourhoods) -> Loss:
        raise NotImplementedError


class LMNN(_MetricLearner):
    """Large-margin nearest neighbours. `push` weighs repelling impostors against attracting targets."""

    def __init__(self, targets: int = 3, push: float = 0.5, max_iter: int = 100) -> None:
        self.targets = targets
        self.push = push
        self.max_iter = max_iter

    def _loss(self, mapping: Floats, data: Neighbourhoods) -> Loss:
        return lmnn_loss(mapping, data, self.push)


class PFLMNN(_MetricLearner):
    """Parameter-free LMNN: nothing attracts the targets, and only the nearest impostor is repelled."""

    def __init__(self, targets: int = 3, max_iter: int = 100) -> None:
        self.targets = targets
        self.max_iter = max_iter

    def _loss(self, mapping: Floats, data: Neighbourhoods) -> Loss:
        return pflmnn_loss(mapping, data)


class CosineLMNN(_MetricLearner):
    """CS-LMNN. Compare the mapped points by their cosine."""

    _target_metric = "cosine"

    def __init__(self, targets: int = 3, push: float = 0.5, margin: float = 0.1, max_iter: int = 100) -> None:
        self.targets = targets
        self.push = push
        self.margin = margin
        self.max_iter = max_iter

    def _loss(self, mapping: Floats, data: Neighbourhoods) -> Loss:
        return cosine_lmnn_loss(mapping, data, self.push, self.margin)
