"""The accelerator of `decision_tree.grow_tree`: the same tree, with a level split in one pass.

A value matters only through its rank in its feature. So a row's node, rank and class are encoded in
one integer *key*, from the high bits to the low. Sorting a feature's keys then orders the rows by
node and by value, with their classes attached.

growth           the entry point: the loop over levels
splitter         the best split of every node of a level
scores           the score of every threshold of a sorted feature
binary_features  the same for features with two values, which need no sort
"""
