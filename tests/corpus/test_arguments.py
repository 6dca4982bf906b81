import numpy as np
import pytest

ROLES = ("subject", "object", "indirect_object", "noun")

# A sentence whose word of interest is "W"; its fillers in ROLES by default; and with active_only.
CASES = {
    "UD": ("a/NOUN/2/nsubj W/VERB/0/root b/PROPN/2/iobj c/NOUN/2/obj", "acb-", "acb-"),
    "spaCy": ("a/NOUN/2/nsubj W/VERB/0/ROOT b/NOUN/2/dative c/NOUN/2/dobj", "acb-", "acb-"),
    "WaCky": ("a/NOUN/2/SBJ W/VERB/0/ROOT c/NOUN/2/OBJ", "ac--", "ac--"),
    "dative to": ("W/VERB/0/ROOT c/NOUN/1/dobj to/ADP/1/dative b/NOUN/3/pobj", "-cb-", "-cb-"),
    "pronoun": ("he/PRON/2/nsubj W/VERB/0/root c/NOUN/2/obj", "-c--", "-c--"),
    "UD passive": (
        "c/NOUN/3/nsubj:pass was/AUX/3/aux:pass W/VERB/0/root by/ADP/5/case a/NOUN/3/obl:agent",
        "ac--",
        "----",
    ),
    "spaCy passive": (
        "c/NOUN/3/nsubjpass was/AUX/3/auxpass W/VERB/0/ROOT by/ADP/3/agent a/NOUN/4/pobj",
        "ac--",
        "----",
    ),
    "passive with an object": ("b/NOUN/2/nsubjpass W/VERB/0/ROOT c/NOUN/2/dobj", "-cb-", "-c--"),
    "relative subject": (
        "a/NOUN/0/root who/PRON/3/nsubj W/VERB/1/acl:relcl c/NOUN/3/obj",
        "ac--",
        "-c--",
    ),
    "relative object": (
        "c/NOUN/0/ROOT that/PRON/4/dobj a/NOUN/4/nsubj W/VERB/1/relcl",
        "ac--",
        "a---",
    ),
    "other pronouns in a relative": (
        "x/NOUN/0/ROOT he/PRON/3/nsubj W/VERB/1/relcl that/PRON/3/dobj",
        "----",
        "----",
    ),
    "reduced relative": ("the/DET/2/det c/NOUN/0/root written=W/VERB/2/acl", "-c--", "----"),
    "reduced relative with agent": (
        "c/NOUN/0/ROOT W/VERB/1/acl by/ADP/2/agent a/NOUN/3/pobj",
        "ac--",
        "----",
    ),
    "gerund": ("the/DET/2/det x/NOUN/0/root writing=W/VERB/2/acl", "----", "----"),
    "infinitive": ("the/DET/2/det x/NOUN/0/root to/PART/4/mark W/VERB/2/acl", "----", "----"),
    "conjunct": (
        "a/NOUN/2/nsubj ran/VERB/0/ROOT sat/VERB/2/conj W/VERB/3/conj c/NOUN/4/dobj",
        "ac--",
        "-c--",
    ),
    "conjunct with a subject": (
        "x/NOUN/2/nsubj ran/VERB/0/root he/PRON/4/nsubj W/VERB/2/conj",
        "----",
        "----",
    ),
    "conjunct in a relative": (
        "a/NOUN/0/ROOT who/PRON/3/nsubj ran/VERB/1/relcl W/VERB/3/conj",
        "a---",
        "----",
    ),
    "passive conjunct": (
        "c/NOUN/2/nsubj ran/VERB/0/root was/AUX/4/aux:pass W/VERB/2/conj",
        "-c--",
        "----",
    ),
    "conjunct of open voice": ("x/NOUN/2/nsubjpass seen/VERB/0/ROOT W/VERB/2/conj", "----", "----"),
    "cycle of conjuncts": ("W/VERB/2/conj ran/VERB/1/conj", "----", "----"),
    "adjective": ("W/ADJ/2/amod n/NOUN/0/root", "---n", "---n"),
    "adjective after its noun": ("n/NOUN/0/root W/ADJ/1/amod", "---n", "---n"),
    "compound": ("W/NOUN/2/compound n/NOUN/0/root", "---n", "---n"),
    "WaCky modifier": ("W/ADJ/2/NMOD n/NOUN/0/ROOT", "---n", "---n"),
    "WaCky determiner": ("W/DET/2/NMOD x/NOUN/0/ROOT", "----", "----"),
    "UD nmod": ("W/NOUN/2/nmod x/NOUN/0/root", "----", "----"),
}


@pytest.mark.parametrize(("sentence", "resolved", "active"), CASES.values(), ids=CASES)
def test_constructions(parse, sentence, resolved, active):
    corpus = parse("x/NOUN/0/root", sentence, "x/NOUN/0/root")
    [word] = corpus.find("w")
    for active_only, expected in [(False, resolved), (True, active)]:
        found = [corpus.arguments(word, [role], active_only=active_only)[1] for role in ROLES]
        assert (
            "".join(corpus.words[ids.item()][0] if ids.size else "-" for ids in found) == expected
        )


def test_against_a_loop(corpus, sentences):
    expected, position = [], 0
    for sentence in sentences:
        for i, (_, lemma, tag, _, _) in enumerate(sentence, 1):
            fillers = []
            for relation in ("obj", "nsubj"):
                linked = [j for j, t in enumerate(sentence, 1) if t[3:] == (i, relation)]
                if (
                    linked
                    and (t := sentence[min(linked, key=lambda j: abs(j - i)) - 1])[2] == "NOUN"
                ):
                    fillers.append(corpus.word_ids[f"{t[1]}/NOUN"])
            if (lemma, tag) == ("w1", "NOUN") and len(fillers) == 2:
                expected.append([position, *fillers])
            position += 1

    positions, words = corpus.arguments("w1/NOUN", ["object", "subject"], active_only=True)
    assert (positions.dtype, words.dtype) == (np.int64, np.int32)
    assert expected
    assert np.column_stack([positions, words]).tolist() == expected


@pytest.mark.parametrize("roles", ["subject", ["agent"]])
def test_bad_roles(corpus, roles):
    with pytest.raises(ValueError, match="roles must be a list"):
        corpus.arguments("w1/VERB", roles)
