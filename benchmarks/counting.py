"""From an indexed corpus, or from plain text, to a weighted space."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from sklearn.decomposition import TruncatedSVD

from benchmarks.harness import Cost, Data, Row, isolated, load_kernels, run_command, stopwatch
from sklearn_compdist import Corpus, CountSpace
from sklearn_compdist.experiments import make_model

_PEER_FILES = 6
_PEER_WORDS = 50_000  # hyperhyper's default vocabulary, for rows and columns alike


def _speed(cost: Cost) -> str:
    return f"{cost.value / cost.seconds / 1e6:.1f} M tokens/s"


def _fit_space(path: Path, space: CountSpace) -> Cost:
    load_kernels()
    corpus = Corpus.load(path)
    with stopwatch() as cost:
        cost.value = space.set_params(n_jobs=-1).fit(corpus).corpus_.n_tokens
    return cost


def _fit_pipeline(path: Path) -> Cost:
    load_kernels()
    corpus = Corpus.load(path)
    with stopwatch() as cost:
        make_model(corpus, "additive", preset="paper", n_jobs=-1)[:1].fit(None)
    cost.value = corpus.n_tokens
    return cost


def indexed_corpus(data: Data) -> Iterator[Row]:
    path = data.corpus_path
    reduced = {"smoothing": 0.75, "reducer": TruncatedSVD(300)}
    spaces = {
        "the paper's space": make_model(Corpus.load(path), "additive", preset="paper")[0].space,
        "10,000 window words, SVD to 300": CountSpace(10_000, **reduced),
        "50,000 dependency features, SVD to 300": CountSpace(
            50_000, context="dependency", **reduced
        ),
    }
    for name, space in spaces.items():
        cost = isolated(_fit_space, path, space)
        yield Row(f"CountSpace.fit: {name}", cost, note=_speed(cost))
    cost = isolated(_fit_pipeline, path)
    yield Row("Pipeline.fit: the paper's space", cost, note=_speed(cost))
    command = "senses", "draw/VERB", "--corpus", path, "--preset", "paper"
    yield Row("compdist senses: the paper's space and one word", isolated(run_command, *command))


def _write_text(parsed: Path, folder: Path) -> list[Path]:
    """Write each file's forms, a sentence to a line."""
    for source in sorted(parsed.glob("*.conllu")):
        lines = pl.Series(source.read_text("utf-8").split("\n"))
        rows = lines.str.split_exact("\t", 1).struct.rename_fields(["id", "form"]).struct.unnest()
        gap = pl.when(pl.col("id") == "1").then(pl.lit("\n")).otherwise(pl.lit(" "))
        tokens = rows.filter(pl.col("id").str.contains(r"^\d+$"))
        text = tokens.select((gap + pl.col("form")).str.join("")).item()
        (folder / f"{source.stem}.txt").write_text(text.lstrip() + "\n", "utf-8")
    return sorted(folder.glob("*.txt"))


def _from_text(paths: list[Path], space: CountSpace) -> Cost:
    load_kernels()
    with TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text("This loads the tokeniser.")
        Corpus.from_text(folder)
    with stopwatch() as cost:
        cost.value = (
            space.set_params(n_jobs=-1).fit(Corpus.from_text(paths, n_jobs=-1)).corpus_.n_tokens
        )
    return cost


def _hyperhyper(paths: list[Path]) -> Cost:
    import hyperhyper

    with TemporaryDirectory() as folder:
        for path in paths:  # It writes beside its input.
            Path(folder, path.name).symlink_to(path)
        with stopwatch() as cost:
            corpus = hyperhyper.Corpus.from_text_files(folder, keep_n=_PEER_WORDS)
            with hyperhyper.Bunch(Path(folder, "bunch"), corpus) as bunch:
                options = {"dynamic_window": "off", "subsample": "off", "delete_oov": False}
                bunch.pmi_matrix(cds=0.75, window=5, **options)
    return cost


def plain_text(data: Data) -> Iterator[Row]:
    with TemporaryDirectory(dir=data.scratch) as folder:
        paths = _write_text(data.parsed, Path(folder))
        space = CountSpace(2000, window=5, min_count=20, weighting="ppmi", smoothing=0.75)
        cost = isolated(_from_text, paths, space)
        yield Row(f"{cost.value:,} tokens of text to PPMI, 2,000 columns", cost, note=_speed(cost))
        command = "index", *paths, "--output", Path(folder, "corpus")
        yield Row("compdist index on that text", isolated(run_command, *command))

        # The peer's matrix is square. One that wide must be reduced here, which is timed too.
        square = CountSpace(_PEER_WORDS, window=5, min_count=1, weighting="ppmi", smoothing=0.75)
        square.set_params(reducer=TruncatedSVD(2, n_iter=0))
        peer = isolated(_hyperhyper, paths[:_PEER_FILES])
        for ours in space, square:
            cost = isolated(_from_text, paths[:_PEER_FILES], ours)
            job = f"{cost.value:,} tokens of text to PPMI, {ours.n_basis:,} columns"
            yield Row(job, cost, f"hyperhyper, {_PEER_WORDS:,} columns", peer, _speed(cost))


BENCHMARKS = {"counting": indexed_corpus, "text-to-space": plain_text}
