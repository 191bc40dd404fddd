"""The bottom layer: input and output that any script may need. It imports nothing of the project.

errors        InputError, which a script reports in one line
command_line  argument parsing, and the decorator that gives a script its exit status
terminal      notices, progress bars and text tables
input_files, output_files, csv_text
web_page      self-contained HTML pages
blocks, pdf   a report's content, and its layout as a PDF
figures, matrix_plots, fonts
scikit_learn  the estimator protocol that its tools call
"""
