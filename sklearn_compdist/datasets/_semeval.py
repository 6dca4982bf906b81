"""The test set of SemEval-2010 task 14, word sense induction."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Bunch

from sklearn_compdist._decoding import decode
from sklearn_compdist.exceptions import FormatError

_CITATION = (
    'S. Manandhar, I. Klapaftis, D. Dligach and S. Pradhan, "SemEval-2010 Task 14: Word Sense '
    'Induction & Disambiguation", SemEval 2010.'
)
_TAGS = {"n": "NOUN", "v": "VERB"}
_GOLD_KEYS = ("gold.key", "all.key")


def load_semeval2010(
    path: str | PathLike[str], *, key: str | PathLike[str] | None = None, return_X_y: bool = False
) -> Bunch | tuple[NDArray[np.object_], NDArray[np.str_]]:
    """Load the sense-tagged sentences of SemEval-2010 task 14.

    Parameters
    ----------
    path : path-like
        A folder with the test files, such as ``access.n.xml``, at any depth, or one such file.
    key : path-like, default=None
        A file with a line ``word instance sense`` for each instance: the gold standard, or a
        system's answers. None takes the ``gold.key`` or ``all.key`` under `path`.
    return_X_y : bool, default=False
        Whether to return ``(data, target)`` in place of a Bunch.

    Returns
    -------
    Bunch
        data : ndarray of str objects of shape (n, 3)
            The word, such as "access/NOUN", its sentence, and the text before and after that.
        target : ndarray of str of shape (n,)
            The sense that `key` gives.
        groups : ndarray of str of shape (n,)
            The word again, for `GroupKFold` and the ``words`` of the metrics.
        ids : ndarray of str of shape (n,)
            The name of each instance, such as "access.n.1".
        name, citation : str
            The name of the set, and the paper to cite.

    Raises
    ------
    FileNotFoundError
        If there is no test file or no key.
    FormatError
        If a file is malformed, or the key lacks an instance.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_compdist.datasets import load_semeval2010
    >>> instance = "<bat.n.1>Night fell. <TargetSentence>Bats flew.</TargetSentence></bat.n.1>"
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "bat.n.xml").write_text(f"<bat.n.test>{instance}</bat.n.test>")
    ...     _ = Path(folder, "gold.key").write_text("bat.n bat.n.1 animal")
    ...     X, y = load_semeval2010(folder, return_X_y=True)
    >>> X.tolist(), y.tolist()
    ([['bat/NOUN', 'Bats flew.', 'Night fell.']], ['animal'])
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist.")
    files = [path] if path.is_file() else _find(path, "*.[nv].xml")
    if not files:
        raise FileNotFoundError(f"{path} holds no test file with a name like access.n.xml.")
    key = _gold_key(path) if key is None else Path(key).expanduser()
    senses = _read_key(key)

    rows: dict[str, tuple[str, str, str]] = {}
    for file in files:
        for id_, row in _read_instances(file):
            if id_ in rows:
                raise FormatError(f"the instance {id_} occurs a second time", file)
            if id_ not in senses:
                raise FormatError(f"there is no sense for the instance {id_} of {file.name}", key)
            rows[id_] = row

    data = np.array(list(rows.values()), dtype=object)
    target = np.array([senses[id_] for id_ in rows])
    if return_X_y:
        return data, target
    return Bunch(
        data=data,
        target=target,
        groups=data[:, 0].astype(str),
        ids=np.array(list(rows)),
        name="semeval2010",
        citation=_CITATION,
    )


def _find(folder: Path, pattern: str) -> list[Path]:
    # Archives made on macOS have a hidden twin of each file.
    files = (file for file in folder.rglob(pattern) if not file.name.startswith("."))
    return sorted(files, key=lambda file: (file.name, file))


def _gold_key(path: Path) -> Path:
    found = [file for name in _GOLD_KEYS for file in _find(path, name)]
    if not found:
        raise FileNotFoundError(
            f"{path} holds no {' or '.join(_GOLD_KEYS)}. Name the gold standard with key=."
        )
    if len(found) > 1:
        raise ValueError(f"{path} holds both {found[0]} and {found[1]}. Choose one with key=.")
    return found[0]


def _read_key(path: Path) -> dict[str, str]:
    lines = decode(path.read_bytes()).splitlines()
    senses: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (fields := line.split()):
            continue
        if len(fields) != 3:
            cause = f"expected the 3 fields word, instance and sense, found {len(fields)}"
            raise FormatError(cause, path, number)
        _, id_, label = fields
        sense = label.partition("/")[0]  # A weight may follow.
        if senses.setdefault(id_, sense) != sense:
            raise FormatError(f"the instance {id_} has a second sense", path, number)
    return senses


def _read_instances(path: Path) -> Iterator[tuple[str, tuple[str, str, str]]]:
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise FormatError(f"the XML is malformed: {error}", path, error.position[0]) from None
    lemma, _, letter = root.tag.removesuffix(".test").rpartition(".")
    if letter not in _TAGS:
        raise FormatError(f"expected a root element like <access.n.test>, found <{root.tag}>", path)
    if not len(root):
        raise FormatError("there are no instances", path)
    for instance in root:
        if [child.tag for child in instance] != ["TargetSentence"]:
            raise FormatError(f"the instance {instance.tag} must hold one <TargetSentence>", path)
        sentence = " ".join("".join(instance[0].itertext()).split())
        around = " ".join(f"{instance.text or ''} {instance[0].tail or ''}".split())
        yield instance.tag, (f"{lemma}/{_TAGS[letter]}", sentence, around)
