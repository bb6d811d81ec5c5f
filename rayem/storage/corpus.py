"""A corpus: Parquet shards of documents, listed with their checksums in its manifest."""

from dataclasses import dataclass
from hashlib import sha256

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rayem.core.errors import RayemError
from rayem.core.languages import detect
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
        return table if "language" in table.column_names else _upgraded(table)


@dataclass(frozen=True)
class Corpus:
    shards: list[CorpusShard]
    provenance: Provenance


def _upgraded(table: pa.Table) -> pa.Table:
    """A shard of format 1 or 2. Format 1 did not say whose EDUs these are, so they are kept."""
    openings = pc.list_slice(table["words"].cast(pa.list_(pa.string())), 0, 300)
    languages = list(map(detect, pc.binary_join(openings, " ").to_pylist()))
    added: dict[str, object] = {"given_edus": True, "never_cut": [], "quoted": [], "gaps": None}
    columns = {name: [value] * len(table) for name, value in added.items()}
    for name, values in (columns | {"language": languages}).items():
        if name not in table.column_names:
            table = table.append_column(name, pa.array(values, SCHEMA.field(name).type))
    return table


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
