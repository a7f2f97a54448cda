"""The learned layer: a network with one hidden layer, trained by Adam from a fixed seed."""

from collections.abc import Callable, Sequence

import numpy as np

from urmove.common.arrays import Floats, Ints
from urmove.common.tasks import one_blas_thread

_RATE, _DECAY = 0.02, 0.15
_CAUTIOUS_RATE, _CAUTIOUS_DECAY = 0.01, 0.4
_WARM_UP_STEPS = 20


class Network:
    """Maps each input's (case, slot, feature) to (case, slot, output).

    An input with one slot is shared by all of a case's slots. Untrained, every output is zero.
    """

    def __init__(self, examples: Sequence[Floats], hidden: int, outputs: int) -> None:
        self._random = np.random.default_rng(0)
        self._centres = [_flat(example).mean(axis=0) for example in examples]
        scale = np.sqrt(2 / sum(map(len, self._centres)))
        first = [self._random.normal(0, scale, (len(centre), hidden)) for centre in self._centres]
        layers = [*first, np.zeros(hidden), np.zeros((hidden, outputs)), np.zeros(outputs)]
        self._weights = [layer.astype(np.float32) for layer in layers]

    def __call__(self, inputs: Sequence[Floats]) -> Floats:
        return self._forward(self._centred(inputs))[1]

    @one_blas_thread
    def fit(
        self,
        inputs: Sequence[Floats],
        slope: Callable[[Floats, Ints], Floats],
        *,
        steps: int,
        batch: int,
        is_cautious: bool = False,
    ) -> None:
        """`slope(outputs, cases)` is the gradient of those cases' loss at their outputs.

        A cautious fit takes smaller steps and keeps its weights smaller, which suits thin data.
        """
        top_rate, decay = (_CAUTIOUS_RATE, _CAUTIOUS_DECAY) if is_cautious else (_RATE, _DECAY)
        cases = len(inputs[0])
        inputs = self._centred(inputs)
        passes = [self._random.permutation(cases) for _ in range(steps * batch // cases + 1)]
        batches = np.concatenate(passes)[: steps * batch].reshape(steps, batch)
        # One array behind all the layers, so that a step is a few calls.
        weights = np.concatenate([layer.ravel() for layer in self._weights])
        parts = np.split(weights, np.cumsum([layer.size for layer in self._weights])[:-1])
        self._weights = [p.reshape(w.shape) for p, w in zip(parts, self._weights, strict=True)]
        mean, square = np.zeros_like(weights), np.zeros_like(weights)
        for step, rows in enumerate(batches, 1):
            picked = [array[rows] for array in inputs]
            hidden, outputs = self._forward(picked)
            gradient = self._backward(picked, hidden, slope(outputs, rows)) / batch
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            rate = top_rate * min(step / _WARM_UP_STEPS, 1, 1.5 * (1 - step / (steps + 1)))
            unbias = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            weights -= rate * (unbias * mean / np.sqrt(square + 1e-14) + decay * weights)

    def _centred(self, inputs: Sequence[Floats]) -> list[Floats]:
        return [array - centre for array, centre in zip(inputs, self._centres, strict=True)]

    def _forward(self, inputs: list[Floats]) -> tuple[Floats, Floats]:
        *first, bias, second, offset = self._weights
        hidden, *shared = map(_times, inputs, first, strict=True)
        hidden += sum(shared, bias)
        np.maximum(hidden, 0, out=hidden)
        return hidden, _times(hidden, second) + offset

    def _backward(self, inputs: list[Floats], hidden: Floats, slope: Floats) -> Floats:
        inner = _times(slope, self._weights[-2].T)
        inner *= hidden > 0
        shared = inner.sum(axis=1)
        first = [_flat(x).T @ (_flat(inner) if x.shape[1] > 1 else shared) for x in inputs]
        second = _flat(hidden).T @ _flat(slope)
        gradients = [*first, shared.sum(axis=0), second, _flat(slope).sum(axis=0)]
        return np.concatenate([gradient.ravel() for gradient in gradients])


def _flat(array: Floats) -> Floats:
    return array.reshape(-1, array.shape[-1])


def _times(array: Floats, matrix: Floats) -> Floats:
    return (_flat(array) @ matrix).reshape(*array.shape[:-1], -1)
