"""What grade.py does.

options             its command line
grade_class         grading submissions into the gradebook
validation, lint    --validate, whose tests also precede the other commands
starter             --starter
export              --export and --gradescope-zip
bundles             the files that those copy
"""
