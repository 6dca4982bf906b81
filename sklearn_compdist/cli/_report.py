"""Results as one HTML page that needs no other file."""

import io
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sklearn.pipeline import Pipeline

from sklearn_compdist import __version__
from sklearn_compdist._plot_extra import plot_extra
from sklearn_compdist._wording import describe_variant
from sklearn_compdist.cli._page import render
from sklearn_compdist.corpus import Corpus
from sklearn_compdist.datasets import RatedPairs
from sklearn_compdist.experiments import Evaluation, legend
from sklearn_compdist.lexicon import Lexicon
from sklearn_compdist.phrases import PhraseEncoder
from sklearn_compdist.plotting import HighLowDisplay, RatingDisplay, ScoreDisplay

# The command imports this module only when it is asked for a report.
with plot_extra():
    from matplotlib.figure import Figure

_PIXELS_PER_INCH = 80  # On the page; the images have twice as many.


def to_html(evaluations: Sequence[Evaluation], corpus: Corpus | Lexicon, preset: str) -> str:
    return render(
        "_report.html",
        sections=[(e, e.tables(), list(_plots(e.scored())), _diagnosis(e)) for e in evaluations],
        legend=legend(evaluations),
        settings=_settings(evaluations, corpus, preset),
        version=__version__,
    )


def _diagnosis(evaluation: Evaluation) -> dict[str, Any] | None:
    if (best := evaluation.best) is None or evaluation.task.data.shape[1:] != (2,):
        return None
    return {
        "model": describe_variant(best["model"], best["senses"]),
        "baseline": evaluation.baseline(),
        "worst": evaluation.worst_pairs(),
    }


def _plots(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    if (best := evaluation.best) is None:
        return
    variant = best["model"], best["senses"]
    name, predicted = describe_variant(*variant), evaluation.similarities[variant]
    yield _image(ScoreDisplay(evaluation).plot, (9.6, 4), "Each model's score and interval")
    if not isinstance(evaluation.task, RatedPairs):
        return
    display = RatingDisplay(evaluation.ratings, predicted, name=f"{name}, on mean ratings")
    yield _image(display.plot, (5.2, 4), f"Similarities of {name} against mean ratings")
    if evaluation.high is not None:
        boxes = HighLowDisplay(evaluation.high, predicted, name=name)
        yield _image(boxes.plot, (4.2, 4), f"Similarities of {name} on High and Low pairs")


def _image(plot: Callable[[Any], object], size: tuple[float, float], text: str) -> dict[str, Any]:
    figure, png = Figure(size, layout="constrained"), io.BytesIO()
    plot(figure.subplots())
    figure.savefig(png, format="png", dpi=2 * _PIXELS_PER_INCH)
    width = round(size[0] * _PIXELS_PER_INCH)
    return {"png": b64encode(png.getvalue()).decode(), "text": text, "width": width}


def _settings(
    evaluations: Sequence[Evaluation], corpus: Corpus | Lexicon, preset: str
) -> dict[str, str]:
    """The corpus and the steps, with their default parameters too."""
    described = repr(corpus)
    if isinstance(corpus, Corpus):
        name = f"{corpus.path.name}: " if corpus.path else ""
        described = f"{name}{corpus.n_tokens:,} tokens in {corpus.n_sentences:,} sentences"
    settings = {"corpus": described, "corpus fingerprint": corpus.fingerprint, "preset": preset}
    pipelines = {key: p for result in evaluations for key, p in result.pipelines.items()}
    words: dict[str, str] = {}
    models = {}
    for (model, senses), pipeline in pipelines.items():
        if not (isinstance(pipeline, Pipeline) and isinstance(pipeline[0], PhraseEncoder)):
            models[model] = repr(pipeline)
            continue
        encoder = _spell_out(pipeline[0])
        label = describe_variant("words", senses)
        if words.setdefault(label, encoder) != encoder:
            words[f"{label}, for {model}"] = encoder
        models[model] = " → ".join(_spell_out(step) for _, step in pipeline.steps[1:])
    return settings | words | models


def _spell_out(value: Any) -> str:
    if not hasattr(value, "get_params"):
        return repr(value)
    parameters = value.get_params(deep=False)
    parameters |= {name: value._part(name) for name in getattr(value, "_default_parts", ())}
    listed = (
        f"{k}={_spell_out(v)}" for k, v in parameters.items() if k not in ("corpus", "n_jobs")
    )
    return f"{type(value).__name__}({', '.join(listed)})"
