"""Parquet, as one file or as a folder of parts."""

import json
from pathlib import Path

from alviz._limits import require_memory
from alviz.datasets._phrases import listed
from alviz.datasets._reading.source import SMALLER, Source, check_rows


def parquet_parts(folder: Path) -> list[Path]:
    """Return the files of a folder that holds only Parquet, beside marks such as _SUCCESS."""
    files = [path for path in folder.rglob("[!._]*") if path.is_file()]
    return files if all(path.suffix == ".parquet" for path in files) else []


def read_parquet(path: Path) -> Source:
    """Return the rows; a nested column's fields are joined by full stops."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ValueError(
            f"{path.name} is a Parquet file, which needs pyarrow: pip install pyarrow."
        ) from error
    try:
        parts = [pyarrow.parquet.read_metadata(part) for part in parquet_parts(path) or [path]]
        n_rows = sum(part.num_rows for part in parts)
        check_rows(n_rows, path.name)
        unpacked = sum(
            p.row_group(i).total_byte_size for p in parts for i in range(p.num_row_groups)
        )
        n_bytes = 5 * max(unpacked, 8 * n_rows * parts[0].num_columns)
        require_memory(n_bytes, f"reading {path.name}", SMALLER)
        table = pyarrow.parquet.read_table(path)
    except pyarrow.ArrowException as error:
        raise ValueError(f"{path.name} is damaged ({error}). Export it again.") from error
    about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    while any(map(pyarrow.types.is_struct, table.schema.types)):
        table = table.flatten()
    # By default, one gap would turn whole numbers into floats, which keep only 16 digits.
    source = Source(path.name, table.to_pandas(integer_object_nulls=True))
    for title, kind in about.get("info", {}).get("features", {}).items():
        if "names" in kind:
            names = (f"{number} is {name!r}" for number, name in enumerate(kind["names"]))
            source.notes.append(f"In the column {title!r}, {listed(names, quote=False)}.")
    return source
