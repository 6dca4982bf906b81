"""Count a space and induce senses on a Dask cluster. Needs the `dask` extra.

For a real cluster, pass its scheduler's address to `Client`, and save the corpus on a file system
that the workers share.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client, LocalCluster
from joblib import parallel_config

from sklearn_compdist.datasets import make_corpus, make_ratings
from sklearn_compdist.experiments import make_model

if __name__ == "__main__":  # Worker processes import this file.
    corpus = make_corpus().corpus
    X, y = make_ratings(return_X_y=True)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with TemporaryDirectory() as shared, cluster, Client(cluster):
        corpus.save(Path(shared, "en.corpus"))  # From now on tasks carry this path.
        model = make_model(corpus, "copy-object", senses=True)
        with parallel_config(backend="dask"):
            print(f"Spearman's rho: {model.fit(X, y).score(X, y):.2f}")
