#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022 # notebooks run as other users, who must be able to read Python
root=${BAYESGRADE_AUTOGRADER:-/autograder}
prefix=${BAYESGRADE_PREFIX:-/opt/bayesgrade}
chmod go-rwx "$root"

# Ubuntu 22.04 has Python 3.10, and 3.11 only as a release candidate. uv fetches the right one unless it is installed.
if ! python3 -m pip --version; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip
fi
python3 -m pip install --quiet --upgrade --target "$prefix/uv" uv==0.14.0
uv=$prefix/uv/bin/uv
export UV_PYTHON_INSTALL_DIR=$prefix/python
export UV_COMPILE_BYTECODE=${UV_COMPILE_BYTECODE:-1}
"$uv" venv --clear --no-project --python '{{ pythons }}' "$prefix/venv"
python=$prefix/venv/bin/python
"$uv" pip install --python "$python" --requirements "$root/source/requirements.txt"
# No copy of the grader may stay in a cache.
"$uv" pip install --python "$python" --no-cache --no-deps "$root/source/{{ wheel }}"
"$python" -I -m bayesgrade.services.gradescope prepare "$root"
