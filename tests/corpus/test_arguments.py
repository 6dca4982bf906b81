import numpy as np
import pytest

from sklearn_compdist.exceptions import CorpusError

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
    "plain obl agent": (
        "c/NOUN/2/nsubj:pass W/VERB/0/root in/ADP/4/case x/NOUN/2/obl by/ADP/6/case a/NOUN/2/obl",
        "ac--",
        "----",
    ),
    "UD 1 agent": ("c/NOUN/2/nsubjpass W/VERB/0/root par/ADP/4/case a/NOUN/2/nmod", "ac--", "----"),
    "reduced relative with obl": (
        "the/DET/2/det c/NOUN/0/root W/VERB/2/acl by/ADP/5/case a/NOUN/3/obl",
        "ac--",
        "----",
    ),
    "active with by": ("a/NOUN/2/nsubj W/VERB/0/root by/ADP/4/case x/NOUN/2/obl", "a---", "a---"),
    "obl where agents have a label": (
        "c/NOUN/2/nsubj:pass W/VERB/0/root by/ADP/4/case x/NOUN/2/obl y/NOUN/4/obl:agent",
        "-c--",
        "----",
    ),
    "bare obl:arg": ("W/VERB/0/root b/NOUN/1/obl:arg c/NOUN/1/obj", "-cb-", "-cb-"),
    "obl:arg with to": ("W/VERB/0/root à/ADP/3/case b/NOUN/1/obl:arg", "--b-", "--b-"),
    "other obl:arg": ("W/VERB/0/root de/ADP/3/case x/NOUN/1/obl:arg", "----", "----"),
    "subject control": (
        "a/NOUN/2/nsubj try/VERB/0/root W/VERB/2/xcomp c/NOUN/3/obj",
        "ac--",
        "-c--",
    ),
    "object control": (
        "x/NOUN/2/nsubj ask/VERB/0/root a/NOUN/2/obj W/VERB/2/xcomp",
        "a---",
        "----",
    ),
    "pronoun in control": (
        "x/NOUN/2/nsubj tell/VERB/0/root him/PRON/2/iobj W/VERB/2/xcomp",
        "----",
        "----",
    ),
    "promise": ("a/NOUN/2/nsubj promise/VERB/0/root x/NOUN/2/obj W/VERB/2/xcomp", "a---", "----"),
    "control by a passive": ("a/NOUN/2/nsubj:pass ask/VERB/0/root W/VERB/2/xcomp", "a---", "----"),
    "passive infinitive": (
        "c/NOUN/2/nsubj want/VERB/0/root be/AUX/4/aux:pass W/VERB/2/xcomp",
        "-c--",
        "----",
    ),
    "causative": (
        "x/NOUN/3/nsubj:caus fait/AUX/3/aux:caus W/VERB/0/root a/NOUN/3/obj:agent",
        "a---",
        "----",
    ),
    "causative with an object": (
        "x/NOUN/2/nsubj:caus W/VERB/0/root c/NOUN/2/obj par/ADP/5/case a/NOUN/2/obl:agent",
        "ac--",
        "-c--",
    ),
    "conjoined causative": (
        "x/NOUN/2/nsubj vient/VERB/0/root fait/AUX/4/aux:caus W/VERB/2/conj a/NOUN/4/obj:agent",
        "a---",
        "----",
    ),
    "TIGER": ("a/NOUN/2/sb W/VERB/0/ROOT b/NOUN/2/da c/NOUN/2/oa", "acb-", "acb-"),
    "TIGER perfect": ("a/NOUN/2/sb hat/AUX/0/ROOT c/NOUN/4/oa gewt=W/VERB/2/oc", "ac--", "ac--"),
    "TIGER future": ("a/NOUN/2/sb werden/AUX/0/ROOT W/VERB/2/oc", "a---", "a---"),
    "TIGER future perfect": (
        "a/NOUN/2/sb werden/AUX/0/ROOT gewt=W/VERB/4/oc haben/AUX/2/oc",
        "a---",
        "a---",
    ),
    "TIGER passive": (
        "c/NOUN/2/sb ist/AUX/0/ROOT gewt=W/VERB/4/oc worden=werden/AUX/2/oc",
        "-c--",
        "----",
    ),
    "TIGER agent": (
        "c/NOUN/2/sb werden/AUX/0/ROOT von/ADP/6/sbp der/DET/3/nk a/NOUN/3/nk gewt=W/VERB/2/oc",
        "ac--",
        "----",
    ),
    "TIGER relative": (
        "a/NOUN/0/ROOT der/PRON/5/sb c/NOUN/4/oa gewt=W/VERB/5/oc hat/AUX/1/rc",
        "ac--",
        "-c--",
    ),
    "TIGER conjunct": ("a/NOUN/2/sb lief/VERB/0/ROOT und/CCONJ/2/cd W/VERB/3/cj", "a---", "----"),
    "TIGER adjective": ("W/ADJ/2/nk n/NOUN/0/ROOT", "---n", "---n"),
    "TIGER determiner": ("W/DET/2/nk x/NOUN/0/ROOT", "----", "----"),
    "UD nmod": ("W/NOUN/2/nmod x/NOUN/0/root", "----", "----"),
}


@pytest.mark.parametrize(("sentence", "resolved", "active"), CASES.values(), ids=CASES)
def test_constructions(parse, sentence, resolved, active):
    corpus = parse("x/NOUN/0/root", sentence, "x/NOUN/2/nsubj ran/VERB/0/root")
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


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("a/NOUN/2/Sb W/VERB/0/Pred c/NOUN/2/Obj", "labels are 'Sb', 'Pred', 'Obj'"),
        ("x/NOUN/2/compound a/NOUN/3/subj W/VERB/0/root", "labels are 'compound', 'subj'"),
        ("a/S/2/nsubj W/V/0/root", "tags are 'S', 'V'"),
    ],
)
def test_unknown_scheme_is_an_error(parse, sentence, cause):
    corpus = parse(sentence)
    with pytest.raises(CorpusError, match=cause):
        corpus.arguments(corpus.find("w")[0], ["subject"])


@pytest.mark.parametrize("roles", ["subject", ["agent"]])
def test_bad_roles(corpus, roles):
    with pytest.raises(ValueError, match="roles must be a list"):
        corpus.arguments("w1/VERB", roles)
