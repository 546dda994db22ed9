"""Formats that are not read, known by how their files begin, so that a refusal can name them."""

import re

from featwise.errors import InputError

SIGNATURE_LENGTH = 512

_EXPORT = "Save the table as CSV, Excel or Parquet."
_UNPACK = "Unpack it, and give the table that it holds."
_NO_TABLE = "Give a table with one row per example."
_BINARY = rb"(?=.*[\x00-\x08])"
"""Follows letters that could also begin a column's name."""

_SIGNATURES = (
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00", "a Stata data set", _EXPORT),
    (rb"\$FL[23]@\(#\)", "an SPSS data set", _EXPORT),
    (rb"\x00{12}\xc2\xea\x81|HEADER RECORD\*{7}LIB", "a SAS data set", _EXPORT),
    (rb"RD[ABX][23]\n|[ABX]\n(\x00\x00\x00[\x02\x03]|[\x02\x03]\x00\x00\x00)", "R data (RData or rds)", _EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "MATLAB data", _EXPORT),
    (rb"\x93NUMPY|PK\x03\x04.{26}[^\x00]{1,200}\.npy", "NumPy data (npy or npz)", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"\x89HDF\r\n", "HDF5 (such as h5, h5ad, loom or NetCDF-4)", _EXPORT),
    (rb"CDF[\x01\x02\x05]", "NetCDF", _EXPORT),
    (rb"root\x00", "a ROOT file", _EXPORT),
    (rb"SIMPLE  = +T", "FITS", _EXPORT),
    (rb"FCS\d\.\d {4}", "flow cytometry data (FCS)", _EXPORT),
    (rb"\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE) = ", "a GEO SOFT file", _EXPORT),
    (rb"%%MatrixMarket", "a Matrix Market file", "Save the table as svmlight or Parquet."),
    (rb"(ARROW1|FEA1)" + _BINARY + rb"|\xff{4}..\x00\x00", "Feather or Arrow", _EXPORT),
    (rb"ORC" + _BINARY, "ORC", _EXPORT),
    (rb"Obj\x01", "Avro", _EXPORT),
    (rb"SQLite format 3\x00", "an SQLite database", _EXPORT),
    (rb".{8}DUCK" + _BINARY, "a DuckDB database", _EXPORT),
    (rb"\x00\x01\x00\x00Standard (Jet|ACE) DB", "an Access database", _EXPORT),
    (rb'\s*(\[\s*[{\[]|\{\s*")', "JSON", _EXPORT),
    (rb"(?i:\s*(<[?!]|<html|<table))", "XML or HTML", _EXPORT),
    (rb"\s*%PDF", "PDF", _EXPORT),
    (rb".{257}ustar[\x00 ]" + _BINARY, "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf\x27\x1c", "a 7z archive", _UNPACK),
    (rb"Rar!\x1a\x07", "a RAR archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "zstd-compressed data", _UNPACK),
    (rb"\x04\x22\x4d\x18", "LZ4-compressed data", _UNPACK),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|BM.{4}\x00{4}|RIFF.{4}WEBP", "an image", _NO_TABLE),
    (rb".{128}DICM" + _BINARY, "a DICOM image", _NO_TABLE),
    (rb"(RIFF.{4}(WAVE|AVI )|ID3|OggS|fLaC|.{4}ftyp)" + _BINARY, "sound or video", _NO_TABLE),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the data with `git lfs pull`."),
)


def refuse_other_formats(start: bytes) -> None:
    for signature, name, remedy in _SIGNATURES:
        if re.match(signature, start[:SIGNATURE_LENGTH], re.DOTALL):
            raise InputError(f"The file looks like {name}, which featwise does not read. {remedy}")
