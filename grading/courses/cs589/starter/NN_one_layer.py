"""Question 5b: train the network with M = 5, 40 and 70 hidden units."""

from run_me import read_image_data


def train(X, y, M):
    """Return W, V, b and c after 1000 steps on all the rows, and the mean loss before each step.

    The shapes are those of question 5a.

    Subtract 0.5 from the pixels, and start from standard normal parameters. Minimise the summed
    loss plus 10 times the sum of all the squared parameters. Start with smooth = 0. In each step,
    set smooth = 0.9 * smooth + 0.1 * gradient, and move by -0.0001 * smooth. The losses that you
    return are without the penalty.
    """
    raise NotImplementedError("train")


def compare(X, y):
    """For each M, train on 80% of the rows, and print the time and the error on the others."""
    raise NotImplementedError("compare")


if __name__ == "__main__":
    compare(*read_image_data()[:2])
