"""Write Parquet, with a row group or more for each batch."""

from __future__ import annotations

from pathlib import Path

import pyarrow.parquet

from abslogic.deadline import Deadline
from abslogic.io.writers import Batches


def write_parquet(batches: Batches, path: Path, deadline: Deadline) -> None:
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, batches.schema) as writer:
        for table in batches.tables:
            deadline.check()
            writer.write_table(table)
