import numpy as np

from run_me import read_image_data

X, y, _ = read_image_data()
X, targets = X - 0.5, np.eye(4)[y]
for M in (5, 40, 70):
    weights = [np.random.randn(*shape) for shape in ((3072, M), (M, 4), M, 4)]
    for _ in range(1000):
        W, V, b, c = weights
        h = np.tanh(X @ W + b)
        e = np.exp(h @ V + c)
        outer = e / e.sum(axis=1, keepdims=True) - targets
        inner = outer @ V.T * (1 - h**2)
        gradients = X.T @ inner, h.T @ outer, inner.sum(axis=0), outer.sum(axis=0)
        weights = [w - 0.0001 * (g + 20 * w) for w, g in zip(weights, gradients)]
