"""Running a submission's code, so that it behaves as under plain Python and harms no other run.

launcher, disk_usage        in the grader's process: start a worker, and monitor it
worker, dependencies        in the worker: a process for each checklist, and one for each check
isolation, cpu_wait         processes, their limits and their output
workspace, scripts          the temporary directory; running a file as a script
loader, parsing, definitions, signatures, expressions       importing and calling the code
packages, compatibility, seeding, model_calls               the libraries that it sees
exceptions                  whose error an exception is
"""
