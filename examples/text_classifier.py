"""Classify sentences with composed vectors, and carry the labels over to words never seen."""

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sklearn_compdist import AdditiveComposer, PhraseEncoder
from sklearn_compdist.datasets import make_corpus

labelled = {
    "The old dogs chased a cat.": "farm",
    "A farmer fed the horses in the barn.": "farm",
    "The artist drew a beautiful picture.": "art",
    "A rich collector bought the portraits.": "art",
    "Our team defeated a tough rival!": "sport",
    "The children played football.": "sport",
}
classifier = make_pipeline(
    # With spaCy, parser="en_core_web_sm" gives each sentence its tree.
    PhraseEncoder(make_corpus().corpus, handle_unknown="ignore"),
    AdditiveComposer(normalize=True),
    Normalizer(),
    LogisticRegression(),
).fit(list(labelled), list(labelled.values()))

texts = ["Hounds hunted the foxes.", "A landscape was sketched.", "Squads beat the champions."]
for text, label in zip(texts, classifier.predict(texts), strict=True):
    print(f"{label:6}{text}")
