"""Use a file of word vectors, first alone and then with a corpus for senses and tensors."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.decomposition import TruncatedSVD
from sklearn.pipeline import make_pipeline

from sklearn_compdist import (
    AdditiveComposer,
    CopyObjectComposer,
    CosineSimilarity,
    CountSpace,
    PhraseEncoder,
    PretrainedSpace,
    WardPearsonSenseInducer,
)
from sklearn_compdist.datasets import make_corpus, make_ratings

corpus = make_corpus().corpus
X, y = make_ratings(return_X_y=True)

with TemporaryDirectory() as folder:
    # A stand-in for your own file, such as glove.6B.300d.txt.
    path = Path(folder, "vectors.txt.gz")
    CountSpace(reducer=TruncatedSVD(50)).fit(corpus).save_word2vec(path)

    space = PretrainedSpace(path)
    print("Near dog:", [word for word, _ in space.fit().nearest_neighbors("dog", 3)])
    with_senses = PhraseEncoder(corpus, space=space, senses=WardPearsonSenseInducer())
    for name, encoder, composer in [
        ("additive, no corpus", PhraseEncoder(space=space), AdditiveComposer()),
        ("additive with senses", with_senses, AdditiveComposer()),
        ("copy-object with senses", with_senses, CopyObjectComposer()),
    ]:
        model = make_pipeline(encoder, composer, CosineSimilarity()).fit(X, y)
        print(f"{name}: rho = {model.score(X, y):.2f}")
