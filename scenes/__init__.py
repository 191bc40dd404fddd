"""What watch.py draws. Python computes every frame with the models; the page only displays them.

datasets, user_table             the samples: built in, or two columns of a user's table
animation                        the types that a scene returns
pocket, least_squares, knn, tree, linear, mlp, backprop
                                 one scene each
tree_diagram, equations          the tree's nodes, and backpropagation's arithmetic
catalog                          the list of scenes, and their animations for every data set
solution, probes                 a student's code, run by the grader's runner
svg, png, axes                   graphics primitives
scatter_plot, decision_plot, charts
                                 the plots that the scenes share
page, player.js, player.css      the HTML page and its controls
"""
