"""The public rated sets: how to know them, whom to credit, and where a copy is kept."""

import hashlib
from functools import cache
from operator import add
from typing import NamedTuple

from sklearn_compdist.datasets._bunch import Ratings, phrase_key


class Origin(NamedTuple):
    """A file in a GitHub repository, pinned by commit and checksum."""

    filename: str
    repository: str
    commit: str
    path: str
    sha256: str


class PublicSet(NamedTuple):
    digest: str | None  # None for a set that is known only by being fetched.
    citation: str
    origin: Origin


_ML2010 = (
    "Mitchell & Lapata (2010). Composition in distributional models of semantics. "
    "Cognitive Science."
)
_KS2013 = (
    "Kartsaklis & Sadrzadeh (2013). Prior disambiguation of word tensors for "
    "constructing sentence vectors. EMNLP."
)
_ML2010_FILE = Origin(
    "mitchell_data.txt",
    "tianran/vecdcs",
    "481dcbea42ff3f77a5ec647e63e47188a4c0d84c",
    "acl2016_eval/phrase_similarity/original/mitchell_data.txt",
    "dfe02577b0aa0b85a2c9d26e94d224d52d10e32fafa467dbc4f4c65f9d089800",
)

PHRASE_SETS = {
    "ml2008": PublicSet(
        "922b5eabb622a405",
        "Mitchell & Lapata (2008). Vector-based models of semantic composition. ACL.",
        Origin(
            "ML2008.txt",
            "francois-meyer/lexical-ambiguity-dms",
            "118f90095c8f46beec0570d88fd8cd1f9b62b003",
            "code/evaluation/ML2008.txt",
            "37cdf7e426dd8337caf4931c5d8ceba79a75614d0c881ed1e81944eb7b71f553",
        ),
    ),
    "gs2011": PublicSet(
        "ff58cd4b260560ce",
        "Grefenstette & Sadrzadeh (2011). Experimental support for a categorical "
        "compositional distributional model of meaning. EMNLP.",
        Origin(
            "GS2011data.txt",
            "tianran/vecdcs",
            "481dcbea42ff3f77a5ec647e63e47188a4c0d84c",
            "acl2016_eval/phrase_similarity/original/GS2011data.txt",
            "e733f60f0a10d9bd6feabe76470445f8baf2aa2c07e804eac9ea26cf8537e961",
        ),
    ),
    "ks2013": PublicSet(
        "0962bc64095d7267",
        "Kartsaklis, Sadrzadeh & Pulman (2013). Separating disambiguation from "
        "composition in distributional semantics. CoNLL.",
        Origin(
            "KS2013-CoNLL.txt",
            "francois-meyer/lexical-ambiguity-dms",
            "118f90095c8f46beec0570d88fd8cd1f9b62b003",
            "code/evaluation/KS2013-CoNLL.txt",
            "6cbb9151a7cac8b8a9cfd4d7778e960e142fe6aec1d8ab1597d8c9d1ec416cb1",
        ),
    ),
    "ml2010-vo": PublicSet("3554373aff112ecd", _ML2010, _ML2010_FILE),
    "ml2010-an": PublicSet("99139b483235349f", _ML2010, _ML2010_FILE),
    "ml2010-nn": PublicSet("f4bc9bb39c76ce26", _ML2010, _ML2010_FILE),
    "ml2010-svo": PublicSet(
        "967c5cce2cb9104a",
        f"{_KS2013} Ratings: {_ML2010}",
        Origin(
            "emnlp2013_ml.txt",
            "pudkeaayush/Semantic-Analysis-from-Verbs",
            "1689848f9ecf595238a282e09e1c8b23945f056e",
            "emnlp2013_ml.txt",
            "2343498694c829b10053acd88b9543afed5b9ffa70833a5f92334db63310e8af",
        ),
    ),
    "ks2014": PublicSet(
        "d0766d41a2ab1cb0",
        _KS2013,
        Origin(
            "emnlp2013_turk.txt",
            "tianran/vecdcs",
            "481dcbea42ff3f77a5ec647e63e47188a4c0d84c",
            "acl2016_eval/phrase_similarity/original/svo_diff_emnlp2013_turk.txt",
            "f3b312335531fcb8e3d2497467924a504346914ae7682d61ab1d464d0507d43e",
        ),
    ),
}
WORD_SETS = {
    "simlex999": PublicSet(
        "885e3cb47f16bfa7",
        "Hill, Reichart & Korhonen (2015). SimLex-999: Evaluating semantic models with "
        "(genuine) similarity estimation. Computational Linguistics.",
        Origin(
            "SimLex-999.txt",
            "benathi/word2gm",
            "56bda7d964b2eede9b0280e7b9a3b9cdbb06fa38",
            "evaluation_data/SimLex-999/SimLex-999.txt",
            "ca00ff8515a36cde32d13c2b83def23f5a167b67db93ebfcfb7dae039ba22c0b",
        ),
    ),
    "men": PublicSet(
        "9b673e6c83f57dc8",
        "Bruni, Tran & Baroni (2014). Multimodal distributional semantics. JAIR.",
        Origin(
            "MEN_dataset_lemma_form_full",
            "benathi/word2gm",
            "56bda7d964b2eede9b0280e7b9a3b9cdbb06fa38",
            "evaluation_data/MEN/MEN_dataset_lemma_form_full",
            "d13c9c666691944c29aa4bdee7128fa69eb5f9734603f8c6048d1bc2ca08465a",
        ),
    ),
    "wordsim353": PublicSet(
        "e336142220b9f976",
        "Finkelstein et al. (2002). Placing search in context: The concept revisited. ACM TOIS.",
        Origin(
            "wordsim353-combined.csv",
            "benathi/word2gm",
            "56bda7d964b2eede9b0280e7b9a3b9cdbb06fa38",
            "evaluation_data/wordsim353/combined.csv",
            "49ff6433ae68abe716fb66433fd870483e289a7a8c74531f59eca847d103fff3",
        ),
    ),
}
_SICK = (
    "Marelli et al. (2014). A SICK cure for the evaluation of compositional distributional "
    "semantic models. LREC."
)
_STS = "Cer et al. (2017). SemEval-2017 task 1: Semantic textual similarity. SemEval."
_ELLIPSIS = (
    "Wijnholds & Sadrzadeh (2019). Evaluating composition models for verb phrase elliptical "
    "sentence embeddings. NAACL."
)
_RELPRON = (
    "Rimell, Maillard, Polajnar & Clark (2016). RELPRON: A relative clause evaluation data set "
    "for compositional distributional semantics. Computational Linguistics."
)
_COMPOUNDS = (
    "Garcia et al. (2021). Probing for idiomaticity in vector space models. EACL. "
    "Ratings: Reddy et al. (2011) and Cordeiro et al. (2019)."
)
_WIC = "Pilehvar & Camacho-Collados (2019). WiC: The word-in-context dataset. NAACL."
SENTENCE_SETS = {
    "sick-train": PublicSet(
        None,
        _SICK,
        Origin(
            "SICK_train.txt",
            "brmson/dataset-sts",
            "e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081",
            "data/sts/sick2014/SICK_train.txt",
            "266cf8047149bd1d68138dd30439f3122bff30069740ac6705bb6197d9f1b48e",
        ),
    ),
    "sick-test": PublicSet(
        None,
        _SICK,
        Origin(
            "SICK_test_annotated.txt",
            "brmson/dataset-sts",
            "e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081",
            "data/sts/sick2014/SICK_test_annotated.txt",
            "2b8aa806658d6fc23c6824c83776c2d4fee7556000817b5ec0f982861413b7d0",
        ),
    ),
    "stsb-dev": PublicSet(
        None,
        _STS,
        Origin(
            "stsb-en-dev.csv",
            "PhilipMay/stsb-multi-mt",
            "30de0dec4ee199b7f42351d3f1a0b19592955385",
            "data/stsb-en-dev.csv",
            "d29586e96558c4eb52cf5ea5d14e9c24d3bf0e44f111b017caba43a5adc33226",
        ),
    ),
    "stsb-test": PublicSet(
        None,
        _STS,
        Origin(
            "stsb-en-test.csv",
            "PhilipMay/stsb-multi-mt",
            "30de0dec4ee199b7f42351d3f1a0b19592955385",
            "data/stsb-en-test.csv",
            "11523b625219e94e9ca05d2816b5f02cac1614c5894fe657376fa0806378d053",
        ),
    ),
    "ellsim": PublicSet(
        None,
        _ELLIPSIS,
        Origin(
            "ELLSIM.txt",
            "gijswijnholds/compdisteval-ellipsis",
            "19adb71a8779cc0935da152fbda2873abcd0da33",
            "datasets/ELLSIM.txt",
            "f14dc52d74c63a753b5032ebf4d2c7dca96e5743640cd12a98178454db9a33c1",
        ),
    ),
}
OTHER_TASKS = {
    "relpron-dev": PublicSet(
        None,
        _RELPRON,
        Origin(
            "relpron.dev",
            "aaronlolo326/TCSfromDMRS",
            "3a63b75c9ca4a06811e34b0234b33d3189aa0641",
            "eval_data_sets/RELPRON/relpron.dev",
            "ad5bb6b1666967f59d869e4d18b19f8c164c71e95ad1aa5c0facbdc092738102",
        ),
    ),
    "relpron-test": PublicSet(
        None,
        _RELPRON,
        Origin(
            "relpron.test",
            "aaronlolo326/TCSfromDMRS",
            "3a63b75c9ca4a06811e34b0234b33d3189aa0641",
            "eval_data_sets/RELPRON/relpron.test",
            "3a336fb039593371fa7ead73ebdc3e42614f39b6dfa7aa162a0ad0ede6a0aed8",
        ),
    ),
    "compounds": PublicSet(
        None,
        _COMPOUNDS,
        Origin(
            "sentids_en.csv",
            "marcospln/noun_compound_senses",
            "a062ffc518ad832750f1b7a2f9527aa5d3932c37",
            "input/sentids_en.csv",
            "d4e506814586ce10729f18c975fdc13983ac58709cdb5149ac98ff1e1bcaca72",
        ),
    ),
    "wic-dev": PublicSet(
        None,
        _WIC,
        Origin(
            "wic-val.jsonl",
            "imagination-research/EEP",
            "39df5720e358d687e5d5741dee0af44b96f5cdf5",
            "data/WiC/val.jsonl",
            "269494feee91db30295e0ab0bb7fd606261758418c5b30d3b73668ed0bfc7d70",
        ),
    ),
}
OTHER_TASKS["compounds-in-context"] = OTHER_TASKS["compounds"]
PUBLIC_SETS = PHRASE_SETS | WORD_SETS | SENTENCE_SETS
_MOST_RATINGS = 10_000  # No public set has more.


def content_digest(ratings: Ratings) -> str:
    """A digest of phrases and ratings that ignores row order, letter case and raters' names."""
    pairs = [phrase_key(first) + phrase_key(second) for first, second in ratings.pairs]
    values = map(cache("{:.6g}\n".format), ratings.values.tolist())
    lines = sorted(map(add, map(pairs.__getitem__, ratings.pair_ids.tolist()), values))
    return hashlib.sha256("".join(lines).encode()).hexdigest()[:16]


def identify(ratings: Ratings) -> str | None:
    """The name of the public set that has just these ratings."""
    if len(ratings.values) > _MOST_RATINGS:
        return None
    digest = content_digest(ratings)
    return next((name for name, public in PUBLIC_SETS.items() if public.digest == digest), None)
