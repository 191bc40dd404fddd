"""The accelerator of the k-nearest-neighbour search: the same neighbours, from fewer distances.

1. A *filter* rules out, cheaply and provably, the rows that are too far from a query.
2. The remaining *candidates* are ranked by their exact distance.

model, cs360     the entry points for `KNearestNeighbors` and for knn.py
search           chooses a filter, from `statistics` of a sample
candidates       what the filters share
product_filter   l2, by a float32 matrix product
integer_filter   l1, on 16-bit integers
kd_tree          either distance, where few features dominate it
ranking          step 2, and the totals of the rows tied at the k-th distance
duplicates       merges identical training rows
"""
