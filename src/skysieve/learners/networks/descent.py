"""The compiled part of training: steps of Adam on a SELU network.

It is compiled once for each `Layout`. The number of rows is no part of one: rows arrive in a
buffer of fixed shape, with a count of the batches in it. All parameters are one flat vector, and
nothing else runs in JAX, because every further operation would be one more thing to compile.
"""

import logging
import math
import os
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from skysieve.core.arrays import Floats
from skysieve.scorers.network import SELU_ALPHA, SELU_SCALE

# JAX reads these as it starts. Left alone it takes most of a GPU's memory, and logs to stderr.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
logging.getLogger("jax._src.xla_bridge").addHandler(logging.NullHandler())

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import optax  # noqa: E402

BATCH_NORM_EPSILON = 1e-3
_ADAM = optax.scale_by_adam(b2=0.99)


class Layout(NamedTuple):
    """The widths from input to output, and whether the inputs are batch-normalised."""

    widths: tuple[int, ...]
    batch_norm: bool

    def shapes(self) -> list[tuple[int, ...]]:
        """Each layer's weights and bias, then the normalisation's scale and shift."""
        dense = [shape for pair in pairwise(self.widths) for shape in (pair, pair[1:])]
        return dense + [self.widths[:1]] * (2 * self.batch_norm)

    def split(self, flat: Any) -> list[Any]:
        """A flat vector as arrays of those shapes."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes()]).tolist()
        spans = zip(pairwise([0, *ends]), self.shapes(), strict=True)
        return [flat[start:end].reshape(shape) for (start, end), shape in spans]


class State(NamedTuple):
    parameters: Any
    average: Any
    adam: Any


def initial_state(parameters: Floats) -> State:
    zeros = np.zeros_like(parameters)
    return State(parameters, parameters, optax.ScaleByAdamState(np.int32(0), zeros, zeros))


@jax.custom_jvp
def _selu(x: Any) -> Any:
    """As `jax.nn.selu`, but with `exp`, which is several times quicker than `expm1` on a CPU."""
    return SELU_SCALE * jnp.where(x > 0, x, SELU_ALPHA * (jnp.exp(x) - 1))


@_selu.defjvp
def _selu_slope(primals: tuple[Any], tangents: tuple[Any]) -> tuple[Any, Any]:
    y = _selu(primals[0])
    return y, tangents[0] * jnp.where(y > 0, SELU_SCALE, y + SELU_SCALE * SELU_ALPHA)


def loss(parameters: Any, layout: Layout, x: Any, y: Any, weight: Any) -> Any:
    """The weighted mean cross-entropy of a batch."""
    parts = layout.split(parameters)
    if layout.batch_norm:
        *parts, scale, shift = parts
        x = (x - x.mean(axis=0)) * jax.lax.rsqrt(x.var(axis=0) + BATCH_NORM_EPSILON) * scale + shift
    for layer in range(0, len(parts), 2):
        x = (_selu(x) if layer else x) @ parts[layer] + parts[layer + 1]
    if layout.widths[-1] == 1:
        return jnp.mean(weight * optax.sigmoid_binary_cross_entropy(x[:, 0], y))
    return jnp.mean(
        weight * optax.softmax_cross_entropy(x, y[:, None] == np.arange(layout.widths[-1]))
    )


@partial(jax.jit, static_argnames="layout")
def descend(
    state: State,
    layout: Layout,
    batches: tuple[Floats, ...],
    count: Any,
    rate: Any,
    penalty: Floats,
    averaging: Any,
) -> State:
    """Take a step on each of the first `count` batches, and keep a running mean of the result."""

    def step(index: Any, state: State) -> State:
        gradient = jax.grad(loss)(state.parameters, layout, *(part[index] for part in batches))
        direction, adam = _ADAM.update(gradient + penalty * state.parameters, state.adam)
        parameters = state.parameters - rate * direction
        return State(parameters, state.average + averaging * (parameters - state.average), adam)

    return jax.lax.fori_loop(0, count, step, state)
