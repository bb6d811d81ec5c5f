"""A corpus: Parquet shards of documents, listed with their checksums in its manifest."""

from dataclasses import dataclass
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.errors import RayemError
from rayem.core.table import LABELS, SCHEMA, TEXT_COLUMNS
from rayem.legacy.corpus import is_earlier, upgraded
from rayem.storage.location import Location, locate
from rayem.storage.output import read_manifest

Provenance = dict[str, str | None]  # annotator, annotator_model, lang and scheme


@dataclass(frozen=True, slots=True)
class CorpusShard:
    uri: str
    sha256: str
    documents: int = 0
    edus: int = 0  # A sentence counts as one where no EDUs were given.

    def read(self, *, text: bool = True) -> pa.Table:
        """The documents. Training needs only their tokens, and is quicker without `text`."""
        cure = "Delete it and run its prepare command again"
        try:
            data = locate(self.uri).read()
        except FileNotFoundError:
            raise RayemError(f"{self.uri} is missing. Run its prepare command again.") from None
        if sha256(data).hexdigest() != self.sha256:
            raise RayemError(f"{self.uri} is damaged: its checksum differs. {cure}.")
        file = pq.ParquetFile(pa.BufferReader(data))
        wanted = [name for name in SCHEMA.names if text or name not in TEXT_COLUMNS]
        table = file.read(wanted, use_threads=False)
        return upgraded(table).select(wanted) if is_earlier(file.schema_arrow) else table


@dataclass(frozen=True)
class Corpus:
    shards: list[CorpusShard]
    provenance: Provenance


def shard_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    starts = "starts.list.element"  # They rise, so their differences take far less room.
    leaves = [f"{name}.list.element" for name in LABELS]
    pq.write_table(
        table,
        sink,
        compression="zstd",
        write_statistics=False,
        use_dictionary=leaves,
        column_encoding={starts: "DELTA_BINARY_PACKED"},
    )
    return bytes(sink.getvalue())


def open_corpus(folder: Location) -> Corpus | None:
    """None if the location is something else than a corpus."""
    manifest = read_manifest(folder)
    if manifest is None or manifest["kind"] != "corpus":
        return None
    if not manifest["finished"]:
        raise RayemError(f"The corpus {folder} is unfinished. Run its prepare command again.")
    shards = [
        CorpusShard(
            (folder / shard["name"]).uri, shard["sha256"], shard["documents"], shard["edus"]
        )
        for shard in manifest["shards"]
    ]
    return Corpus(shards, manifest["provenance"])
