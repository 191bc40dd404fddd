"""The directory of a class's results, which the teacher may edit at any time.

output_directory                merges new results into all of the files below
table, shared_file              grades.csv
record, entries                 record.json, and the feedback that is rendered from it
roster, grade_column, moodle    upload.csv
summary, feedback_zip           summary.html and feedback.zip
"""
