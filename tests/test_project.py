"""The project's own rules: its layers, and a manual that is true."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.paths import ROOT
from tools import figures_page, reference_page

LAYERS = [
    "numerics",
    "ir",
    "dialects",
    "rewriting",
    "lowering",
    "operators",
    "syntax",
    "evaluation",
    "quantization",
    "from_onnx",
    "passes",
    "formats",
    "targets",
    "pipelines",
    "checking",
    "calibration",
    "cli",
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def packages_named_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        else:  # the names of modules that are imported on demand
            names = (
                [node.value]
                if isinstance(node, ast.Constant) and isinstance(node.value, str)
                else []
            )
        yield from (match[1] for name in names if (match := re.match(r"tosa_lite\.(\w+)", name)))


@pytest.mark.parametrize("layer", LAYERS)
def test_each_package_imports_only_from_those_before_it(layer):
    later = {*LAYERS[LAYERS.index(layer) + 1 :], "api", "embedding"}
    for path in (ROOT / "tosa_lite" / layer).rglob("*.py"):
        assert not later.intersection(packages_named_in(path)), path


def test_the_reference_is_what_the_code_says():
    assert (ROOT / "docs/reference.md").read_text() == reference_page.page(), "run tools/reference"


def anchors_of(page):
    """As GitHub makes them. A figure has one even before it is measured."""
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    if page.samefile(figures_page.PAGE):
        titles += [figure.title for figure in figures_page.FIGURES.values()]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_commands_and_examples_run_as_shown(page, tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def output_of(*command):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, **streams)
        return done.returncode, done.stdout

    for language, block in BLOCK.findall(page.read_text()):
        if language == "python":
            status, output = output_of(sys.executable, "-c", block)
            assert status == 0, output
            continue
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            status, output = output_of("bash", "-o", "pipefail", "-c", command)
            assert status == 0 or "error" in "".join(shown), f"{command}\n{output}"
            for line in shown:
                for part in line.split("..."):
                    assert part.strip() in output, f"{command}\n{output}"
