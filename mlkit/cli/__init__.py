"""`run_me.py --train`: a shell over `AutoClassifier` and `AutoRegressor`.

run          the run from start to end, and its files
results      the search, as the `ExperimentResult` that the image run also prints
subjects     the second estimate for a table of repeated measurements
importance   out-of-fold permutation importance
leakage      the features that reveal the target
summary      the closing tables and lines
refit        the single models, fitted on all the rows
model_text   the best single tree and the linear coefficients, as text
report       the PDF
"""
