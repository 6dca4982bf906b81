"""Show the senses of words."""

from argparse import ArgumentParser, Namespace
from typing import Any

from sklearn.utils import check_scalar

from sklearn_compdist import experiments
from sklearn_compdist._output import check_output
from sklearn_compdist.cli._console import print_json
from sklearn_compdist.cli._options import add_model_options, open_corpus, user_path
from sklearn_compdist.cli._outputs import check_outputs, write_output
from sklearn_compdist.cli._tables import (
    format_change,
    format_label,
    format_lines,
    format_senses,
    format_shares,
    format_word,
)
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.exceptions import UnknownWordError
from sklearn_compdist.inventory import (
    SENSES_FILE,
    Senses,
    concordance_to_csv,
    sense_change,
    sense_shares,
)
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.senses import Sense, SenseInducer, WardPearsonSenseInducer

_NEED_A_CORPUS = ("concordance", "csv", "no_names", "embedder", "vectors", "threshold", "by")
_NOT_IN_THE_PAPER = (*_NEED_A_CORPUS, "report", "label", "save", "load")
# Examples are the most confident of this many occurrences of a sense.
_EXAMPLES_AMONG = 8


def add_arguments(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add("words", nargs="+", metavar="WORD", help="as in draw or draw/VERB")
    add("--n-senses", type=int, metavar="N", help="default: as many as are distinct")
    add("--threshold", type=float, metavar="T", help="up to 1 for finer senses (default: 0.5)")
    add("--no-names", action="store_true", help="leave out uses as a proper name")
    add("--vectors", metavar="LEXICON", help="take the word vectors of a lexicon, such as english")
    add("--embedder", metavar="MODEL", help="join a transformer's vectors with the counts")
    add("--examples", type=int, default=3, metavar="N", help="lines for each sense (default: 3)")
    add("--concordance", action="store_true", help="print every occurrence")
    add("--label", action="append", metavar="SENTENCE", help="give the sense in this sentence")
    add("--by", metavar="COLUMN", help="give the shares for each value of the documents' column")
    add("--bins", type=int, metavar="WIDTH", help="group a numeric column, as 10 gives decades")
    add("--change", nargs=2, metavar=("A", "B"), help="rank the words by change between two values")
    add("--csv", type=user_path, metavar="FILE", help="write every occurrence with its sense")
    add("--report", type=user_path, metavar="FILE", help="write one HTML page")
    add("--save", type=user_path, metavar="FILE", help="write the senses")
    add("--load", type=user_path, metavar="FILE", help="use saved senses, with their names")
    add("--overwrite", action="store_true", help="replace files that this command did not write")


def run(arguments: Namespace) -> None:
    check_scalar(arguments.examples, "--examples", int, min_val=0)
    if arguments.n_senses is not None:
        check_scalar(arguments.n_senses, "--n-senses", int, min_val=1)
    if arguments.by is None:
        _refuse(arguments, ("bins", "change"), "needs --by")
    else:
        _refuse(arguments, ("label",), "cannot go with --by")
    corpus = open_corpus(arguments.corpus)
    if not isinstance(corpus, Corpus):
        _refuse(arguments, (*_NEED_A_CORPUS, "n_senses"), "needs a corpus: give --corpus FOLDER")
    errors: list[str] = []
    (_run_paper if arguments.preset == "paper" else _run)(arguments, corpus, errors)
    if errors:
        raise UnknownWordError(" ".join(errors))


def describe(
    corpus: Corpus | Lexicon, word: str, n_jobs: int, n_senses: int | None = None
) -> list[Sense]:
    """A word's senses by the method of Kartsaklis & Sadrzadeh (2013)."""
    inducer = WardPearsonSenseInducer()
    if n_senses is not None:
        inducer.set_params(min_senses=n_senses, max_senses=n_senses)
    model = experiments.make_model(corpus, "verb-only", preset="paper", n_jobs=n_jobs)
    return model["words"].set_params(senses=inducer).fit().describe_senses(word)


def _run_paper(arguments: Namespace, corpus: Corpus | Lexicon, errors: list[str]) -> None:
    _refuse(arguments, _NOT_IN_THE_PAPER, "cannot go with --preset paper")
    found = []
    for word in arguments.words:
        try:
            found.append(describe(corpus, word, arguments.n_jobs, arguments.n_senses))
        except UnknownWordError as error:
            errors.append(str(error))
    if arguments.json:
        print_json([sense._asdict() for word in found for sense in word])
    elif found:
        print("\n\n".join(map(format_senses, found)))


def _run(arguments: Namespace, corpus: Corpus | Lexicon, errors: list[str]) -> None:
    outputs = {f"senses --{n}": path for n in ("csv", "report") if (path := getattr(arguments, n))}
    inputs = [path for path in (arguments.load, arguments.save) if path]
    check_outputs(outputs, inputs, user_path(arguments.corpus), arguments.overwrite)
    if arguments.save:
        check_output(arguments.save, SENSES_FILE, overwrite=arguments.overwrite)
    if arguments.report:
        from sklearn_compdist.cli._senses_report import to_html

    senses, shares = _open_senses(arguments, corpus), dict[str, Any]()
    for word in arguments.words:
        try:
            found = senses[word].word
        except UnknownWordError as error:
            errors.append(str(error))
        else:
            shares[found] = None
            if arguments.by is not None and not arguments.change:
                shares[found] = sense_shares(senses, found, arguments.by, bins=arguments.bins)
    if not (words := list(shares)):
        return
    if arguments.change:
        table = sense_change(senses, words, arguments.by, *arguments.change)
        results = [(format_change(table), table.to_dicts())]
    elif arguments.label:
        results = [_labels(senses, word, arguments.label) for word in words]
    else:
        results = [_summary(senses, word, shares[word], arguments) for word in words]
    if arguments.json:
        print_json([record for _, records in results for record in records])
    else:
        print("\n\n".join(text for text, _ in results))
    if arguments.csv:
        write_output("senses --csv", arguments.csv, _csv(senses, words), arguments.overwrite)
    if arguments.report:
        write_output(
            "senses --report",
            arguments.report,
            to_html(senses, shares, arguments.by),
            arguments.overwrite,
        )
    if arguments.save:
        senses.save(arguments.save, overwrite=arguments.overwrite)


def _refuse(arguments: Namespace, names: tuple[str, ...], cause: str) -> None:
    for name in names:
        if (value := getattr(arguments, name)) is not None and value is not False:
            raise ValueError(f"--{name.replace('_', '-')} {cause}.")


def _open_senses(arguments: Namespace, corpus: Corpus | Lexicon) -> Senses:
    options = {n: v for n in ("n_senses", "threshold") if (v := getattr(arguments, n)) is not None}
    parameters = {
        "space": arguments.vectors and Lexicon.load(arguments.vectors).select("best").space,
        "embedder": arguments.embedder,
        "clusterer": SenseInducer(**options) if options else None,
        "proper_names": not arguments.no_names,
    }
    if arguments.load:
        _refuse(arguments, ("n_senses", "threshold"), "cannot change the senses of --load")
        return Senses.load(arguments.load, corpus, **parameters)
    return Senses(corpus, **parameters).fit()


def _summary(
    senses: Senses, word: str, shares: Any, arguments: Namespace
) -> tuple[str, list[dict[str, Any]]]:
    """A word's senses with examples, as text and as a record for each sense."""
    inventory = senses[word]
    rows: dict[int, list[dict[str, Any]]] = {sense: [] for sense in range(-1, len(inventory.names))}
    if isinstance(senses.corpus_, Corpus) and (arguments.concordance or arguments.examples):
        size = None if arguments.concordance else _EXAMPLES_AMONG * arguments.examples
        table = senses.concordance(word, per_sense=size)
        if size:
            table = table.filter(table["sense"] >= 0).unique(["left", "right"], maintain_order=True)
            table = table.sort("confidence", descending=True, maintain_order=True)
            table = table.group_by("sense", maintain_order=True).head(arguments.examples)
        for row in table.iter_rows(named=True):
            rows[row["sense"]].append(row)
    records = [
        {
            "word": word,
            "label": sense,
            "name": name,
            "size": inventory.counts[sense],
            "context_words": inventory.collocates[sense],
            "substitutes": inventory.substitutes[sense],
            "examples": [row["left"] + row["match"] + row["right"] for row in rows[sense]],
            "note": inventory.note,
        }
        for sense, name in enumerate(inventory.names)
    ]
    text = format_word(inventory, {sense: format_lines(own) for sense, own in rows.items()})
    if shares is not None:
        text += f"\n\n{format_shares(shares, arguments.by)}"
        for sense, record in enumerate(records):
            own = shares.filter(sense=sense).drop("sense", "name")
            record["shares"] = own.cast({"part": str}).to_dicts()
    return text, records


def _labels(senses: Senses, word: str, sentences: list[str]) -> tuple[str, list[dict[str, Any]]]:
    labels = senses.label([(word, sentence) for sentence in sentences])
    pairs = list(zip(sentences, labels, strict=True))
    records = [{"word": word, "sentence": text, **label._asdict()} for text, label in pairs]
    return "\n".join(format_label(word, text, label) for text, label in pairs), records


def _csv(senses: Senses, words: list[str]) -> str:
    """The concordances of some words, each row with what is known of its document."""
    import polars as pl

    table = pl.concat(map(senses.concordance, words))
    assert isinstance(senses.corpus_, Corpus)
    documents = senses.corpus_.documents
    taken = {name: f"document_{name}" for name in documents.columns[1:] if name in table.columns}
    documents = documents.rename(taken)[table["document"]]
    return concordance_to_csv(table.hstack(documents.drop("document").get_columns()))
