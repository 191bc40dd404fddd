"""Optional accelerators. Delete this folder and every answer stays the same; it only comes later.

    neighbors.py   the k nearest rows, after a filter has ruled out most of them:
                   product_filter.py (l2), integer_filter.py (l1) or kd_tree.py (few that count)
    votes.py       knn.py's predictions for every K, from that search
    splits.py      a decision tree, grown a whole level at a time
    pocket.py      the pocket algorithm, jumping from one mistake to the next
    threads.py     work on all the cores, or on just one; processes.py does whole fits
    edits.py       whether the plain code is still that which an accelerator was written to equal

Nothing here imports a file from outside this folder, so an edit there cannot reach in.
"""
