import numpy as np


def L(x, y, W, V, b, c):
    f = c + V @ np.tanh(b + W @ x)
    return -f[y] + np.log(np.sum(np.exp(f)))


def partial_derivatives(x, y, W, V, b, c):
    h = np.tanh(b + W @ x)
    dLdc = np.exp(c + V @ h) / np.sum(np.exp(c + V @ h))
    dLdc[y] -= 1
    dLdb = (V.T @ dLdc) * (1 - h**2)
    return dLdb @ x.T, dLdc @ h.T, dLdb, dLdc


x = np.load("nn_gradient_sample.npy")
y = np.array([2])
parameters = [np.random.randn(*shape) for shape in ((5, len(x)), (4, 5), (5, 1), (4, 1))]
print("Loss = %.4f" % L(x, y, *parameters))  # noqa: UP031  (as in the starter: numpy 2 refuses it)
for name, gradient in zip("WVbc", partial_derivatives(x, y, *parameters)):
    print(f"dLd{name}, partial derivative\n", gradient)
