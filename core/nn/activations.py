"""Hidden units: each function a = g(z) beside its slope g'(z).

A slope is computed from a, which the forward pass already has. Results go into `out`, so that
training allocates nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import ONE, ZERO, Array

LEAK = 0.01


def sigmoid(z: Array, out: Array) -> None:
    """g(z) = 1 / (1 + e⁻ᶻ)"""
    np.negative(z, out)
    np.exp(out, out)
    out += ONE[z.dtype]
    np.divide(ONE[z.dtype], out, out)


def sigmoid_slope(a: Array, out: Array) -> None:
    """g'(z) = a (1 - a)"""
    np.subtract(ONE[a.dtype], a, out)
    out *= a


def tanh(z: Array, out: Array) -> None:
    """g(z) = (eᶻ - e⁻ᶻ) / (eᶻ + e⁻ᶻ)"""
    np.tanh(z, out)


def tanh_slope(a: Array, out: Array) -> None:
    """g'(z) = 1 - a²"""
    np.square(a, out)
    np.subtract(ONE[a.dtype], out, out)


def relu(z: Array, out: Array) -> None:
    """g(z) = max(z, 0)"""
    out.fill(0)
    np.maximum(z, out, out=out)


def relu_slope(a: Array, out: Array) -> None:
    """g'(z) = 1 where z > 0, otherwise 0"""
    out[...] = a > ZERO[a.dtype]


def leaky_relu(z: Array, out: Array) -> None:
    """g(z) = max(z, 0.01 z)"""
    np.multiply(z, LEAK, out)
    np.maximum(z, out, out=out)


def leaky_relu_slope(a: Array, out: Array) -> None:
    """g'(z) = 1 where z > 0, otherwise 0.01"""
    relu_slope(a, out)
    np.maximum(out, LEAK, out=out)


def linear(z: Array, out: Array) -> None:
    """g(z) = z"""
    out[...] = z


def linear_slope(a: Array, out: Array) -> None:
    """g'(z) = 1"""
    out.fill(1)


class Activation(NamedTuple):
    apply: Callable[[Array, Array], None]
    slope: Callable[[Array, Array], None]


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, sigmoid_slope),
    "tanh": Activation(tanh, tanh_slope),
    "relu": Activation(relu, relu_slope),
    "leaky_relu": Activation(leaky_relu, leaky_relu_slope),
    "linear": Activation(linear, linear_slope),
}
