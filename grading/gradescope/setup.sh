#!/usr/bin/env bash
# Gradescope runs this once, as root. The optional packages let every item be judged.
set -euo pipefail
root=${AUTOGRADER:-/autograder}
python3 -c 'import ensurepip' 2>/dev/null || { apt-get update && apt-get install -y python3-venv; }
python3 -m venv "$root/venv"
"$root/venv/bin/pip" install --quiet numpy scikit-learn autograd matplotlib pandas
