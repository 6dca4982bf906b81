"""Look at the senses induced for a word, in words and in pictures. Needs the `plot` extra.

The corpus is synthetic, so the planted senses are known. For a real one, use `Corpus.load`.
"""

from sklearn_compdist import PhraseEncoder, WardPearsonSenseInducer
from sklearn_compdist.datasets import make_corpus
from sklearn_compdist.plotting import SenseMapDisplay, SenseTreeDisplay

WORD = "bank/NOUN"

world = make_corpus()
# This inducer chooses the number of senses by itself.
encoder = PhraseEncoder(world.corpus, senses=WardPearsonSenseInducer()).fit()

print(f"Planted senses of {WORD}: {', '.join(world.senses[WORD])}")
for sense in encoder.describe_senses(WORD, n_words=5):
    print(f"\nSense {sense.label}, {sense.size} uses: {', '.join(sense.context_words)}")
    for sentence in sense.examples:
        print(f"  {sentence}")

SenseTreeDisplay.from_estimator(encoder, WORD).figure_.savefig("sense-tree.png")
SenseMapDisplay.from_estimator(encoder, WORD, max_points=300).figure_.savefig("sense-map.png")
print("\nWrote sense-tree.png and sense-map.png")
