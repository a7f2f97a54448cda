"""LinUCB (Li, Chu, Langford and Schapire, 2010): a ridge regression for each arm, and optimism."""

import numpy as np

from urmove.common.arrays import Floats, Ints

Arms = Ints | slice
ALL = slice(None)


class LinUCB:
    """An arm's weights are (λI + XᵀX)⁻¹ (λ·prior + Xᵀr): with no rewards yet, the prior."""

    def __init__(self, arms: int, features: int, *, ridge: float) -> None:
        self._ridge = ridge
        self._inverse = np.tile(np.eye(features) / ridge, (arms, 1, 1))
        self._rewarded = np.zeros((arms, features))

    def weights(self, arms: Arms = ALL, prior: Floats | float = 0) -> Floats:
        pulled = self._rewarded[arms] + self._ridge * prior
        return np.asarray((self._inverse[arms] @ pulled[..., np.newaxis])[..., 0])

    def judge(
        self, features: Floats, arms: Arms = ALL, prior: Floats | float = 0
    ) -> tuple[Floats, Floats]:
        """Give each arm's expected reward, and the uncertainty of that.

        `features` is one row for all arms, or a row for each.
        """
        inverse = self._inverse[arms]
        if features.ndim == 1:  # as one product, which is three times as fast
            leverage = (inverse.reshape(-1, len(features)) @ features).reshape(len(inverse), -1)
        else:
            leverage = (inverse @ features[..., np.newaxis])[..., 0]
        expected = np.vecdot(leverage, self._rewarded[arms] + self._ridge * prior)
        return expected, np.sqrt(np.vecdot(leverage, features))

    def learn(self, arm: int, features: Floats, reward: float) -> None:
        """Sherman and Morrison's formula keeps the inverse up to date."""
        leverage = self._inverse[arm] @ features
        self._inverse[arm] -= np.outer(leverage, leverage / (1 + leverage @ features))
        self._rewarded[arm] += reward * features

    def restore(self, arms: Ints, gram: Floats, rewarded: Floats) -> None:
        """Restore what these arms had learnt, from each one's XᵀX and Xᵀr."""
        self._inverse[arms] = np.linalg.inv(gram + self._ridge * np.eye(gram.shape[-1]))
        self._rewarded[arms] = rewarded
