import pytest

from sklearn_compdist._decoding import decode, detect_encoding

TEXT = "café,naïve,Straße\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "latin-1"])
def test_common_encodings_need_no_option(encoding):
    data = TEXT.encode(encoding)
    assert decode(data) == TEXT
    assert data.decode(detect_encoding(data)).removeprefix("\ufeff") == TEXT


def test_windows_punctuation_and_latin_1_controls():
    assert decode("l’œuf".encode("cp1252")) == "l’œuf"
    assert decode(b"caf\xe9\x81") == "café\x81"


def test_a_named_encoding_comes_first():
    assert decode("цапля".encode("cp1251"), "cp1251") == "цапля"
    with pytest.raises(LookupError, match="no-such"):
        decode(b"owl", "no-such")


def test_no_bytes_are_no_text(caplog):
    assert decode(b"") == ""
    assert detect_encoding(b"") == "utf-8"
    assert not caplog.records
