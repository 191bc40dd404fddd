"""From the paths that the teacher names to a copy of each student's files.

platforms, download_names   a learning platform's download, as a submission for each student
students                    a stable name for each submission
working_copy, archives      extracting a submission, and finding the assignment's files in it
fingerprint                 checksums, to find identical files
"""
