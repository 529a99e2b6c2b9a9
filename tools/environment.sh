# Sourced by the commands in this folder: makes .venv with every extra, and goes to the root.
# TOSA_LITE_VENV names another environment to make or use.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
venv=${TOSA_LITE_VENV:-$PWD/.venv}
if ! cmp -s pyproject.toml "$venv/installed-pyproject.toml"; then
  [ -x "$venv/bin/python" ] || "${PYTHON:-python3}" -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -e '.[onnx,arm,qnn,dev]'
  cp pyproject.toml "$venv/installed-pyproject.toml"
fi
export PATH="$venv/bin:$PATH"
unset PYTHONDONTWRITEBYTECODE # or every command would compile the package again
