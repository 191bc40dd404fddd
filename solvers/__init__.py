"""Numerical optimisation for `linear_classifier.py`.

problem     a binary problem, and its loss's derivatives
linear      standardises the features, and assigns each problem to a solver
newton      the solver for up to 64 features, and for what L-BFGS leaves
lbfgs       the solver for many features, where Newton's Hessian is too costly
directions  its two-loop recursion and preconditioner
"""
