"""Build a compact lexicon from a corpus, as the built-in English one was built."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sklearn_compdist._output import check_output
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.inventory import add_senses
from sklearn_compdist.lexicon import LEXICON, Lexicon
from sklearn_compdist.phrases import DistilledSpace, TransformerEmbedder
from sklearn_compdist.space import JoinedSpace, Space

# With 48,000 words, these keep the file under 40 MB.
COMPACT = {"quantize": 4, "anchors": 1000, "max_uses": 300, "sense_words": 5000}
COMPACT |= {"max_contexts": 250}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--corpus", required=True, help="a folder written by `compdist index`")
    parser.add_argument("--output", "-o", required=True, help="the file to write")
    parser.add_argument("--size", type=int, default=48_000, help="words (default: 48000)")
    parser.add_argument(
        "--transformer",
        metavar="NAME",
        help="a sentence transformer to fit the vectors to (default: counts alone)",
    )
    parser.add_argument(
        "--dtype",
        choices=("float32", "bfloat16", "float16"),
        default="float32",
        help="what the transformer computes in (default: float32)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace any file")


def run(arguments: Namespace) -> None:
    if arguments.size < 1:
        raise ValueError(f"--size must be 1 or more, got {arguments.size}.")
    output, n_jobs = Path(arguments.output).expanduser(), arguments.n_jobs
    check_output(output, LEXICON, overwrite=arguments.overwrite)
    corpus = Corpus.load(arguments.corpus)
    space: Space = JoinedSpace()
    if arguments.transformer:
        embedder = TransformerEmbedder(arguments.transformer, dtype=arguments.dtype)
        space = DistilledSpace(embedder, max_words=arguments.size)
    lexicon = Lexicon.from_corpus(corpus, {"best": space}).select(n_jobs=n_jobs)
    lexicon.save(output, size=arguments.size, overwrite=arguments.overwrite, **COMPACT)
    add_senses(output, corpus, n_words=COMPACT["sense_words"], n_jobs=n_jobs)
    n_words, megabytes = len(Lexicon.load(output).words), output.stat().st_size / 1e6
    print(f"Saved {n_words:,} words in {megabytes:.1f} MB to {arguments.output}")
