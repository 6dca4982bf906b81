"""Tasks, rated pairs, sense-tagged sentences, and a synthetic world with planted senses."""

from sklearn_compdist.datasets._fetch import fetch_ratings, fetch_task
from sklearn_compdist.datasets._ratings import load_rating_sets, load_ratings
from sklearn_compdist.datasets._semeval import load_semeval2010
from sklearn_compdist.datasets._synthetic import make_corpus, make_ratings
from sklearn_compdist.datasets._task import RatedPairs, Task
from sklearn_compdist.datasets._task_files import load_task, load_tasks
from sklearn_compdist.datasets._task_kinds import (
    Compositionality,
    LabelledPairs,
    Ranking,
    Usage,
    WordInContext,
)

__all__ = [
    "Compositionality",
    "LabelledPairs",
    "Ranking",
    "RatedPairs",
    "Task",
    "Usage",
    "WordInContext",
    "fetch_ratings",
    "fetch_task",
    "load_rating_sets",
    "load_ratings",
    "load_semeval2010",
    "load_task",
    "load_tasks",
    "make_corpus",
    "make_ratings",
]
