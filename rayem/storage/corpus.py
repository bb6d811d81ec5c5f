"""A corpus: Parquet shards of documents, listed with their checksums in its manifest."""

from dataclasses import dataclass
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq

from rayem.core.errors import RayemError
from rayem.core.table import SCHEMA
from rayem.storage.location import Location, locate
from rayem.storage.output import read_manifest

Provenance = dict[str, str | None]  # annotator, annotator_model, lang and scheme


@dataclass(frozen=True, slots=True)
class CorpusShard:
    uri: str
    sha256: str
    documents: int = 0
    edus: int = 0

    def read(self, *, text: bool = True) -> pa.Table:
        """The documents. Training needs no text of EDUs, and is quicker without."""
        cure = "Delete it and run its prepare command again"
        try:
            data = locate(self.uri).read()
        except FileNotFoundError:
            raise RayemError(f"{self.uri} is missing. Run its prepare command again.") from None
        if sha256(data).hexdigest() != self.sha256:
            raise RayemError(f"{self.uri} is damaged: its checksum differs. {cure}.")
        columns = [name for name in SCHEMA.names if text or name != "edus"]
        table = pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)
        if "given_edus" not in table.column_names:  # format 1 did not say, so its EDUs are kept
            table = table.append_column("given_edus", pa.repeat(True, len(table)))
        return table


@dataclass(frozen=True)
class Corpus:
    shards: list[CorpusShard]
    provenance: Provenance


def shard_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_statistics=False)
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
