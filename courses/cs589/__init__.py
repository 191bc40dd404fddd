"""CS589's input and output: everything in its scripts that is not an algorithm.

images           loading the handout's data
other_images     loading the built-in digits or CIFAR-10 in its place
table_options    loading a user's table in its place
results          an experiment's result, as text and tables
loss_figure      the plot of the networks' training loss
network_figures  the plots of their weights
result_files     the Kaggle files, figures and report
"""
