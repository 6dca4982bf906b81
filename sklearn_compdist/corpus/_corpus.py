"""The Corpus class and the ways to make one."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

from sklearn_compdist.corpus._builder import build
from sklearn_compdist.corpus._conllu import read_conllu
from sklearn_compdist.corpus._document_queries import DocumentMixin
from sklearn_compdist.corpus._paths import Paths, StrPath
from sklearn_compdist.corpus._persistence import PersistenceMixin
from sklearn_compdist.corpus._reading import Reading
from sklearn_compdist.corpus._running_text import TextOptions
from sklearn_compdist.corpus._spacy import read_docs
from sklearn_compdist.corpus._text import read_sentences
from sklearn_compdist.corpus._wacky import read_wacky


class Corpus(DocumentMixin, PersistenceMixin):
    """An indexed, immutable text corpus, held as memory-mapped integer columns.

    Make one with :meth:`from_text`, :meth:`from_table`, :meth:`from_sentences`,
    :meth:`from_spacy`, :meth:`from_conllu`, :meth:`from_wacky` or :meth:`load`.

    A *word* is a lower-cased lemma with a coarse part of speech, such as ``"book/NOUN"``. A
    *position* counts tokens from the start of the corpus. Cloning or copying gives the same
    object. Corpora with the same tokens and annotation compare equal, whatever their spacing
    and `documents`.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn_compdist.corpus import Corpus
    >>> text = '''
    ... 1 Dogs   dog   NOUN _ _ 2 nsubj _ _
    ... 2 chased chase VERB _ _ 0 root  _ _
    ... 3 cats   cat   NOUN _ _ 2 obj   _ _
    ... '''
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "tiny.conllu")
    ...     _ = file.write_text("\\n".join("\\t".join(row.split()) for row in text.splitlines()))
    ...     corpus = Corpus.from_conllu(file)
    >>> corpus
    <Corpus: 3 tokens, 1 sentences, 3 words, parsed>
    >>> corpus.find("Chased")
    ['chase/VERB']
    >>> positions, arguments = corpus.arguments("chase/VERB", ["subject", "object"])
    >>> [corpus.words[i] for i in arguments[0]]
    ['dog/NOUN', 'cat/NOUN']
    >>> corpus.sentence(positions[0])
    ['Dogs', 'chased', 'cats']
    """

    @classmethod
    def from_text(
        cls,
        paths: Paths,
        *,
        format: str = "auto",
        column: str | int | None = None,
        layout: str = "auto",
        pretokenized: bool = False,
        nlp: Any = None,
        encoding: str | None = None,
        output: StrPath | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Read and index files of running text, in any language.

        Parameters
        ----------
        paths : path-like or list of path-like
            Files, folders or globs, plain or compressed. A folder gives its ``.txt`` and
            ``.text`` files, WikiExtractor's files or its tables, at any depth, in order of name.
            A warning names the files that are left out, such as a README.
        format : str, default="auto"
            ``"plain"``, ``"numbered"`` (a number, a tab and a sentence on each line),
            ``"tagged"`` (word/TAG or word_TAG), ``"wikiextractor"`` or ``"table"``. ``"auto"``
            judges each file by its start, and refuses other markup.
        column : str or int, default=None
            The text column of a table, as for :meth:`from_table`.
        layout : {"auto", "lines", "paragraphs", "wrapped"}, default="auto"
            Whether a line is a sentence, a paragraph, or part of a paragraph that a blank line
            ends. ``"auto"`` judges each file by its start.
        pretokenized : bool, default=False
            Split tokens at whitespace only.
        nlp : str or spacy.Language, default=None
            A spaCy pipeline, or its name, with which to tokenise, tag and parse the text. Only
            one given by name runs in parallel and resumes.
        encoding : str, default=None
            The encoding of files that have no byte-order mark. None reads UTF-8, Windows-1252
            and Latin-1.
        output : path-like, default=None
            Where to save the corpus, as with :meth:`save`; an interrupted run resumes there. By
            default it lives in a temporary folder for as long as the object does.
        n_jobs : int, default=None
            The number of chunks read at once. None means 1 unless in a
            :class:`joblib.parallel_config` context, and -1 means all cores.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        FormatError
            If a file is malformed, past a limit or in another format.

        Examples
        --------
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from sklearn_compdist.corpus import Corpus
        >>> with TemporaryDirectory() as folder:
        ...     _ = Path(folder, "story.txt").write_text("Dr. Wu's dog barked. Cats ran!")
        ...     Corpus.from_text(folder).sentence(0)
        ['Dr', '.', "Wu's", 'dog', 'barked', '.']
        """
        options = TextOptions(column, layout, pretokenized, nlp)
        return cls._index(options.read_files(paths, format, encoding, n_jobs), output, n_jobs)

    @classmethod
    def from_table(
        cls,
        table: Any,
        *,
        column: str | int | None = None,
        layout: str = "auto",
        pretokenized: bool = False,
        nlp: Any = None,
        encoding: str | None = None,
        output: StrPath | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Index the text column of a table, each cell of which is a document.

        Parameters
        ----------
        table : DataFrame, path-like or list of path-like
            A pandas or polars DataFrame, or CSV, TSV, JSON Lines or Parquet files, with their
            folders or globs. Empty cells are skipped, and the other columns go to `documents`.
        column : str or int, default=None
            The column's name, or its position from 0. None takes the column named "text", or
            else the only one that holds sentences.
        layout : {"auto", "lines", "paragraphs", "wrapped"}, default="auto"
            What a line of a cell is, as for :meth:`from_text`. ``"auto"`` is ``"wrapped"``.
        pretokenized, nlp, encoding, output, n_jobs
            As for :meth:`from_text`.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        FormatError
            If a file is malformed, or it is not plain which column holds the text.

        Examples
        --------
        >>> import polars as pl
        >>> from sklearn_compdist.corpus import Corpus
        >>> reviews = pl.DataFrame({"stars": [5, 1], "review": ["It works well.", "It broke."]})
        >>> Corpus.from_table(reviews).sentence(0)
        ['It', 'works', 'well', '.']
        """
        options = TextOptions(column, layout, pretokenized, nlp)
        if hasattr(table, "columns"):
            return cls._index(options.read_frame(table), output, n_jobs)
        return cls._index(options.read_files(table, "table", encoding, n_jobs), output, n_jobs)

    @classmethod
    def from_sentences(
        cls,
        sentences: Iterable[str] | Iterable[Sequence[str]],
        *,
        metadata: Any = None,
        split: bool = False,
        pretokenized: bool = False,
        output: StrPath | None = None,
    ) -> Self:
        """Index strings, or lists of tokens.

        Parameters
        ----------
        sentences : iterable of str, or iterable of list of str
            Strings are tokenised as by :meth:`from_text`. Tokens are kept as they are, except
            that blank ones are dropped.
        metadata : DataFrame, dict of columns or list of dicts, default=None
            A row for each item, which is then a document with these fields in `documents`.
        split : bool, default=False
            Take each string for a document, and split it into sentences.
        pretokenized : bool, default=False
            Split strings into tokens at whitespace only.
        output : path-like, default=None
            Where to save the corpus, as for :meth:`from_text`.

        Returns
        -------
        corpus : Corpus

        Examples
        --------
        >>> from sklearn_compdist.corpus import Corpus
        >>> Corpus.from_sentences(["Dogs chase cats.", "Cats run."])
        <Corpus: 7 tokens, 2 sentences, 5 words, untagged>
        >>> Corpus.from_sentences([["New York", "sleeps"]]).find("new york")
        ['new york/X']
        """
        return cls._index(read_sentences(sentences, metadata, split, pretokenized), output, None)

    @classmethod
    def from_spacy(
        cls,
        docs: Iterable[Any],
        *,
        nlp: Any = None,
        metadata: Any = None,
        output: StrPath | None = None,
    ) -> Self:
        """Index spaCy Docs, with whatever annotation they have.

        Parameters
        ----------
        docs : iterable of spacy.tokens.Doc, or iterable of str
            Whitespace tokens are dropped. To parse files, use :meth:`from_text`.
        nlp : str or spacy.Language, default=None
            The pipeline, or its name, that turns strings into Docs.
        metadata : DataFrame, dict of columns or list of dicts, default=None
            A row for each item, with the fields that it has in `documents`.
        output : path-like, default=None
            Where to save the corpus, as for :meth:`from_text`.

        Returns
        -------
        corpus : Corpus

        Examples
        --------
        >>> from sklearn_compdist.corpus import Corpus
        >>> Corpus.from_spacy(["Dogs chased the cat."], nlp="en_core_web_sm")  # doctest: +SKIP
        <Corpus: 5 tokens, 1 sentences, 5 words, parsed>
        """
        return cls._index(read_docs(docs, nlp, metadata), output, None)

    @classmethod
    def from_conllu(
        cls,
        paths: Paths,
        *,
        encoding: str | None = None,
        output: StrPath | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Read and index CoNLL-U, CoNLL-U Plus and CoNLL-X files.

        Parameters
        ----------
        paths : path-like or list of path-like
            Files, folders or globs, plain or compressed. A folder gives its ``.conllu``,
            ``.conllup``, ``.conll`` and ``.conllx`` files at any depth, in order of name.
        encoding, output, n_jobs
            As for :meth:`from_text`.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        FormatError
            If a file is malformed, past a limit or in another format.
        """
        return cls._index(read_conllu(paths, encoding, n_jobs), output, n_jobs)

    @classmethod
    def from_wacky(
        cls,
        paths: Paths,
        *,
        encoding: str | None = None,
        output: StrPath | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Read and index vertical files, such as those of ukWaC, CWB and Sketch Engine.

        Tags become coarse ones, and a main verb takes over the dependents of its auxiliaries.

        Parameters
        ----------
        paths : path-like or list of path-like
            Files, folders or globs, plain or compressed. A folder gives its ``.xml``, ``.vert``,
            ``.vrt`` and ``.wacky`` files at any depth, in order of name.
        encoding, output, n_jobs
            As for :meth:`from_text`.

        Returns
        -------
        corpus : Corpus

        Raises
        ------
        FormatError
            If a file is malformed, past a limit or in another format.

        Examples
        --------
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from sklearn_compdist.corpus import Corpus
        >>> rows = ["<s>", "Dogs dog NNS 1 2 SBJ", "will will MD 2 0 ROOT", "bark bark VV 3 2 VC"]
        >>> with TemporaryDirectory() as folder:
        ...     _ = Path(folder, "tiny.xml").write_text("\\n".join(rows).replace(" ", "\\t"))
        ...     corpus = Corpus.from_wacky(folder)
        >>> corpus.words[corpus.arguments("bark/VERB", ["subject"])[1].item()]
        'dog/NOUN'
        """
        return cls._index(read_wacky(paths, encoding, n_jobs), output, n_jobs)

    @classmethod
    def _index(cls, reading: Reading, output: StrPath | None, n_jobs: int | None) -> Self:
        return cls._create(partial(build, reading, n_jobs=n_jobs), output)
