"""What a course's script gains in the repository: options, built-in data and result files.

b551, cs360, inf552, cs589/   the additions for each course
builtin_data                  the example data sets
example                       the runner of a model's file
confusion, learning_curve, prediction_files, tree_text   output that several scripts share
"""
