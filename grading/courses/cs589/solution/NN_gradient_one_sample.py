"""Question 5a. x, b and c are columns, W is (M, features), V is (4, M), and y is like [2]."""

import numpy as np


def partial_derivatives(x, y, W, V, b, c):
    h = np.tanh(b + W @ x)
    exponentials = np.exp(c + V @ h)
    dLdc = exponentials / exponentials.sum()
    dLdc[y] -= 1
    dLdV = dLdc @ h.T
    dLdb = (1 - h**2) * (V.T @ dLdc)
    dLdW = dLdb @ x.T
    return dLdW, dLdV, dLdb, dLdc
