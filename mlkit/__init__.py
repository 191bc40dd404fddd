"""A library for one's own project, under scikit-learn's names. docs/python.md is its manual.

auto                           AutoClassifier and AutoRegressor, which are made of:
  candidates, members            the models to try
  representations                the encodings that they take, with piecewise and target_encoding
  validation, grids              every candidate on every fold
  selection                      the ensemble's weights and calibration
  scoring, leaderboard           the errors and their intervals
regressors, regression_tree    the four regressors, with base and tree_nodes
preprocessing, table_input     TableEncoder, and the conversion of DataFrames and arrays
metrics, inspection            scores, permutation importance and partial dependence
plots, charts                  figures, and their drawing code
cli/                           run_me.py --train
"""

from mlkit import inspection, metrics, plots
from mlkit.auto import AutoClassifier, AutoRegressor
from mlkit.candidates import Candidate
from mlkit.preprocessing import TableEncoder
from mlkit.regression_tree import DecisionTreeRegressor
from mlkit.regressors import KNearestNeighborsRegressor, NeuralNetworkRegressor, Ridge
from tabular.python_api import read_table

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "Candidate",
    "DecisionTreeRegressor",
    "KNearestNeighborsRegressor",
    "NeuralNetworkRegressor",
    "Ridge",
    "TableEncoder",
    "inspection",
    "metrics",
    "plots",
    "read_table",
]
