"""Decoding: each supported encoding gives back the text that was written."""

import codecs

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from support import write

from costbench.common.errors import InputError
from costbench.readers.text import read_utf8, utf8_pieces

WINDOWS_CHARACTERS = bytes([*b"\t\n\r", *range(32, 256)]).decode("cp1252", errors="ignore")
MARKS = {"utf-8": codecs.BOM_UTF8, "utf-16-le": codecs.BOM_UTF16_LE, "utf-16-be": codecs.BOM_UTF16_BE}
many_examples = settings(max_examples=300, derandomize=True)


def texts(characters):
    """Short texts, and long ones in which the odd characters are too rare for a sample to meet them."""
    short = st.text(characters, min_size=1).filter(str.strip)
    padding = st.sampled_from(["", "a,b\n", "name,size\n" * 400])
    return st.tuples(padding, short, padding).map("".join)


UNICODE_TEXTS = texts(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))
WINDOWS_TEXTS = texts(WINDOWS_CHARACTERS)


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "table.csv"

    def decode(content):
        whole = read_utf8(write(path, content))
        assert b"".join(utf8_pieces(path)) == whole
        return whole.decode()

    return decode


def is_utf8(content):
    return content.decode(errors="ignore").encode() == content


@many_examples
@given(UNICODE_TEXTS | WINDOWS_TEXTS)
@example("charset=windows-1252\ncafé\n")
def test_utf8_is_never_taken_for_windows_1252(decode, text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", MARKS)
@given(text=UNICODE_TEXTS)
def test_a_byte_order_mark_is_obeyed_and_dropped(decode, encoding, text):
    assert decode(MARKS[encoding] + text.encode(encoding)) == text


@many_examples
@given(WINDOWS_TEXTS)
@example("€;£\n½;±\n")
def test_other_bytes_are_windows_1252(decode, text):
    content = text.encode("cp1252")
    assume(not is_utf8(content) and not content.startswith(tuple(MARKS.values())))
    assert decode(content) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file(decode, encoding):
    text = "name,size\n" * 1_100_000 + "café,1\n"  # longer than chardet's sample
    found = decode(text.encode(encoding))
    assert (len(found), found[:10], found[-7:]) == (len(text), "name,size\n", "café,1\n")


def test_a_large_file_that_stops_being_utf8_is_refused(decode):
    with pytest.raises(InputError, match="not text in UTF-8"):
        decode("café,1\n".encode() * 1_200_000 + "café,2\n".encode("cp1252"))


def test_control_characters_among_other_bytes_are_not_text(decode):
    with pytest.raises(InputError, match="not text in UTF-8"):
        decode(b"\x01\x02\xe9\x1f")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["ID3", "MZ", "OTTO", "PAR1", "BZh", "MThd"])
def test_a_header_may_start_as_a_binary_format_does(decode, name, encoding):
    text = f"{name},town\n1,Zürich\n"
    assert decode(text.encode(encoding)) == text


@given(WINDOWS_TEXTS, st.sampled_from(b"\x81\x8d\x8f\x90\x9d"))
def test_bytes_of_no_supported_encoding_are_refused(decode, text, undefined):
    content = b"a" + bytes([undefined]) + text.encode("cp1252")
    with pytest.raises(InputError, match=r"table\.csv: not text in UTF-8, .* Save it as UTF-8"):
        decode(content)


@pytest.mark.parametrize("content", [b"", b" \r\n", *MARKS.values()])
def test_a_file_without_text_is_empty(decode, content):
    with pytest.raises(InputError, match="the file is empty"):
        decode(content)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_other_wide_encodings_are_refused(decode, encoding):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode("name,size\ncafé,1\n".encode(encoding))
