"""Every code block of the README and the manual runs.

A page's blocks run in order, in one namespace, in a folder of synthetic input files.
"""

import re
import shlex
import shutil
import sys
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import pytest
from distributed import LocalCluster
from markdown_it import MarkdownIt
from matplotlib import pyplot

from sklearn_compdist import Corpus, CountSpace
from sklearn_compdist.cli import main
from sklearn_compdist.datasets import make_ratings
from sklearn_compdist.datasets._sentences import SentenceWriter

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PARSER = "en_core_web_sm"
NEURAL = re.compile(r"Transformer(Embedder|Space)|make_peer|best-neural|sentence-transformers/")
# A cluster on this machine stands in for this address.
SCHEDULER = "tcp://scheduler:8786"
# Left out here: .ci/run installs and checks the project, and the benchmarks need real data.
DEVELOPMENT = re.compile(
    r"pip install|python -m (pytest|benchmarks|spacy download)"
    r"|ruff|mypy|lint-imports|sphinx-build|\.ci/run"
)


def code_blocks(page):
    """Each block's language, and its code after blank lines that keep the page's line numbers."""
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        is_directive = token.info.startswith("{")
        if token.type in ("fence", "code_block") and token.info != "text" and not is_directive:
            yield token.info, "\n" * (token.map[0] + 1) + token.content


def write_ratings(path, pattern):
    rated = make_ratings(pattern, per_rater=True)
    roles = [f"{role}{side}" for side in (1, 2) for role in pattern.split("-")]
    rows = zip(rated.raters, rated.data, rated.target, strict=True)
    lines = [",".join([rater, *a.words, *b.words, f"{y:g}"]) for rater, (a, b), y in rows]
    path.write_text("\n".join([",".join(["rater", *roles, "score"]), *lines]))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    writer = SentenceWriter(0)
    sentences = [writer.sentence() for _ in range(15_000)]
    (folder / "parsed").mkdir()
    (folder / "parsed" / "synthetic.conllu").write_text("".join(sentences))
    forms = ([row.split("\t")[1] for row in text.splitlines() if row] for text in sentences[:2000])
    (folder / "text.txt").write_text("\n".join(map(" ".join, forms)))

    corpus = Corpus.from_conllu(folder / "parsed", output=folder / "en.corpus")
    CountSpace(100).fit(corpus).save_word2vec(folder / "vectors.txt")

    write_ratings(folder / "ratings.csv", "subject-verb-object")
    (folder / "ratings").mkdir()
    for pattern in ("subject-verb", "verb-object"):
        write_ratings(folder / "ratings" / f"{pattern}.csv", pattern)
    return folder


@pytest.fixture
def scheduler(cold_cache):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        yield cluster.scheduler_address


def run_commands(script):
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if not words or DEVELOPMENT.match(line):
            continue
        assert words[0] == "compdist", f"Nothing runs this line: {line}"
        expanded = [path for word in words[1:] for path in sorted(glob(word)) or [word]]  # noqa: PTH207
        assert main(expanded) == 0, line


@pytest.mark.parametrize("page", [p for p in PAGES if any(code_blocks(p))], ids=lambda p: p.stem)
def test_page_runs(page, inputs, tmp_path, monkeypatch, cold_cache, request):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "page"))
    pyplot.switch_backend("agg")
    script = ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)  # So that its classes can be pickled.
    needs_parser = False
    for language, code in code_blocks(page):
        assert language in ("python", "sh"), f"Mark this block python, sh or text: {code.strip()}"
        if PARSER in code and not find_spec(PARSER):
            needs_parser = True
            continue
        if NEURAL.search(code):
            pytest.importorskip("sentence_transformers", reason="The rest needs the extra neural")
        if SCHEDULER in code:
            code = code.replace(SCHEDULER, request.getfixturevalue("scheduler"))
        if language == "python":
            exec(compile(code, page, "exec"), vars(script))
        else:
            run_commands(code)
    pyplot.close("all")
    if needs_parser:
        pytest.skip(f"The blocks that need {PARSER} did not run; the others passed")


def test_ci_runs_the_commands_that_open_the_readme():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    ci = (ROOT / ".ci" / "run").read_text(encoding="utf-8")
    install_and_demo, install_and_test = re.findall(r"bin/activate && (.+)", readme)
    for command in [*install_and_demo.split(" && "), *install_and_test.split(" && ")]:
        assert f" {command}\n" in ci
