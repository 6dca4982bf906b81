"""From raw text to the tables of Kartsaklis & Sadrzadeh (2013), as text and as LaTeX.

The tensor models need a parse. With spaCy and its pipeline `en_core_web_sm` installed, all seven
models are scored; without them, the tables name the models that were left out.
"""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn_compdist import Corpus
from sklearn_compdist.datasets import make_corpus, make_ratings
from sklearn_compdist.experiments import evaluate, to_latex, to_text

PARSER = "en_core_web_sm" if find_spec("en_core_web_sm") else None
# Without a parser there are no lemmas, and each form of a word needs uses of its own.
N_SENTENCES = 5000 if PARSER else 30_000


def write_stand_in_text(path):
    """Write synthetic sentences, one a line, in place of your own text."""
    source, position = make_corpus(N_SENTENCES).corpus, 0
    with path.open("w", encoding="utf-8") as file:
        while position < source.n_tokens:
            words = source.sentence(position)
            print(*words, file=file)
            position += len(words)


with TemporaryDirectory() as folder:
    text = Path(folder, "text.txt")
    write_stand_in_text(text)
    corpus = Corpus.from_text(text, nlp=PARSER)  # Pass output="en.corpus" to keep it.
print(corpus, end="\n\n")

rated = make_ratings(per_rater=True)  # For your own: load_ratings(path, per_rater=True)
result = evaluate(corpus, rated, preset="paper")
print(to_text(result))
Path("tables.tex").write_text(to_latex(result), encoding="utf-8")
print("Wrote tables.tex")
