"""Makes the fixture of a new format version: python -m tests.stored.make

A released version's fixture is never made again. The jobs run in a bucket, whose URIs are the same
on every machine.
"""

import io
import os
import tarfile
import tempfile
from pathlib import Path

import boto3

import rayem
from rayem.storage.location import locate
from rayem.storage.output import FORMAT
from tests.servers import Store
from tests.tiny_jobs import TINY, write_documents

SMALL = TINY | {"epochs": 1, "topic_width": 1, "segmenter_width": 1, "weight_decay": 0}
RECIPES = {"paper": "jsonl", "parser-free": "parquet"}  # and the format of each one's trees


def main():
    root, fixture = f"s3://archive/format-{FORMAT}", Path(__file__).parent / f"format-{FORMAT}.txz"
    rayem.prepare(write_documents(f"{root}/in", 3), f"{root}/corpus", workers=0)
    for recipe, format in RECIPES.items():
        run = f"{root}/{recipe}"
        rayem.train(f"{root}/corpus", run, recipe=recipe, settings=SMALL, workers=0)
        rayem.parse(f"{root}/corpus", f"{run}-trees", model=run, format=format, workers=0)
    with tarfile.open(fixture, "x:xz") as archive:
        for entry in locate(root).walk():
            member = tarfile.TarInfo(entry.name)
            member.size = entry.size
            archive.addfile(member, io.BytesIO(locate(entry.uri).read()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        store.start()
        try:
            os.environ.update(store.env)
            boto3.client("s3").create_bucket(Bucket="archive")
            main()
        finally:
            store.stop()
