import numpy as np


def load(name):
    data = np.loadtxt("/home/smathieson/Public/cs360/zip/" + name)
    return data[(data[:, 0] == 2) | (data[:, 0] == 3)]


def classify(train, pixels, k):
    distances = np.sqrt(((train[:, 1:] - pixels) ** 2).sum(axis=1))
    return 3 if train[np.argsort(distances)[:k], 0].mean() >= 2.5 else 2


train, test = load("zip.train"), load("zip.test")
print(train.shape)
print("Nearest Neighbors:")
for k in range(1, 11):
    accuracy = np.mean([classify(train, row[1:], k) == row[0] for row in test])
    print(f"K={k}, {round(100 * accuracy, 3)}%")
