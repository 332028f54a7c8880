"""The bytes that files of each format start with."""

import re

_SAS = rb"\0{12}\xc2\xea\x81"

# By the format's usual ending. Where text may start with the same letters, more than those are asked for.
_READ = {
    ".parquet": rb"PAR1[^\0]*\0",
    ".zip": rb"PK(\x03\x04|\x05\x06|\x07\x08)",  # An .xlsx or .ods workbook is one too.
    ".xls": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    ".arff": rb"(?i)(\xef\xbb\xbf)?(\s*%.*\n)*\s*@relation",
    ".dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",  # Before Stata 13: the release and the byte order.
    ".sas7bdat": _SAS + rb"\x60",
    ".xpt": rb"HEADER RECORD\*{7}LIB",
    ".sav": rb"\$FL[23]@\(#\)",
    ".por": rb"(?s).{456,480}SPSSPORT",
}
# By what a message calls such a file.
_NOT_READ = {
    "an R data file": rb"[XB]\n[\0\2\3]\0\0|RD[ABX][23]\n",
    "a Feather or Arrow file": rb"ARROW1\0\0|FEA1[^\0]*\0",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb"(?s).{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE) DB",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a NumPy array": rb"\x93NUMPY",
    "an HDF5 file": rb"\x89HDF\r\n",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an Avro file": rb"Obj\x01",
    "a PDF document": rb"%PDF-\d",
    "a SAS catalog of formats": _SAS + rb"\x63",
    "a SAS file from PROC CPORT": rb"\*\*COMPRESSED\*\* |LIB CONTROL ",
    "an encrypted SPSS file": rb"\x1c\0{7}ENCRYPTED",
}
_NOT_UNPACKED = {
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb"(?s).{257}ustar(\0|  \0)",
    "a Zstandard file": rb"\x28\xb5\x2f\xfd",
    "a file that was compressed twice": rb"\x1f\x8b|BZh[1-9]1AY&SY|\xfd7zXZ\0",
}
_COMPRESSIONS = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", ".xz": rb"\xfd7zXZ\0"}
COMPRESSED = tuple(_COMPRESSIONS)


def suffix_of(opening: bytes) -> str:
    """The usual ending of a format that costbench reads. Plain text has none."""
    return _first_match(_READ, opening)


def compression_of(opening: bytes) -> str:
    """One of `COMPRESSED`, or nothing."""
    return _first_match(_COMPRESSIONS, opening)


def refusal_of(opening: bytes) -> str:
    """What to tell the user about a known format that costbench does not read. Otherwise nothing."""
    if kind := _first_match(_NOT_READ, opening):
        return f"this is {kind}, which costbench does not read. Save the table as CSV or Parquet."
    if kind := _first_match(_NOT_UNPACKED, opening):
        return f"this is {kind}, which costbench does not read. Unpack it first."
    return ""


def _first_match(signatures: dict[str, bytes], opening: bytes) -> str:
    return next((name for name, signature in signatures.items() if re.match(signature, opening)), "")
