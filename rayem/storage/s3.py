"""Locations in a bucket."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

from rayem.core.errors import RayemError
from rayem.storage.interface import Entry, Location
from rayem.storage.s3_client import RefusedError, send, split_uri

# A stream asks for little after a seek, and for twice as much each time that it reads on.
FIRST_BLOCK, BLOCK = 1 << 20, 8 << 20
PART = 1 << 30  # larger uploads go in parts, since one request holds at most 5 GB
DELETES_A_REQUEST = 1000  # S3's limit
CONDITION_FAILED, RANGE_IS_EMPTY = 412, 416  # HTTP statuses


class S3Location(Location):
    @property
    def bucket(self) -> str:
        return split_uri(self.uri)[1]

    @property
    def key(self) -> str:
        return split_uri(self.uri)[2]

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Stream(self), 1 << 16)

    def read(self) -> bytes:
        return self.get()[0]

    def read_range(self, start: int, end: int) -> bytes:
        try:
            return self.get(Range=f"bytes={start}-{end - 1}")[0] if start < end else b""
        except RefusedError as error:
            if error.status != RANGE_IS_EMPTY:
                raise
            return b""

    def write(self, data: bytes) -> None:
        self.write_stamped(data)

    def write_stamped(self, data: bytes) -> str:
        if len(data) <= PART:
            return self._call("put_object", Key=self.key, Body=data)["ETag"]
        send(self.uri, lambda s3: s3.upload_fileobj(io.BytesIO(data), self.bucket, self.key))
        return self._call("head_object", Key=self.key)["ETag"]

    def swap(self, expected: bytes | None, data: bytes) -> bool:
        try:
            condition = {"IfNoneMatch": "*"}
            if expected is not None:
                found, answer = self.get()
                if found != expected:
                    return False
                condition = {"IfMatch": answer["ETag"]}
            self._call("put_object", Key=self.key, Body=data, **condition)
            return True
        except RefusedError as error:
            if error.status != CONDITION_FAILED:
                raise
            return self.exists() and self.read() == data  # our first try's answer may be lost
        except FileNotFoundError:
            return False

    def delete(self) -> None:
        self._call("delete_object", Key=self.key)

    def delete_all(self, names: Iterable[str]) -> None:
        keys = ((self / name).key for name in names)
        while batch := list(islice(keys, DELETES_A_REQUEST)):
            try:
                objects = {"Objects": [{"Key": key} for key in batch], "Quiet": True}
                failed = self._call("delete_objects", Delete=objects).get("Errors", ())
                batch = [error["Key"] for error in failed]
            except RefusedError:
                pass  # some stores delete only one object at a time
            for key in batch:
                self._call("delete_object", Key=key)

    def stat(self) -> Entry | None:
        name = self.key.rpartition("/")[2]
        try:
            if not self.key:
                return None
            found = self._call("head_object", Key=self.key)
            return Entry(self.uri, name, found["ContentLength"], found["ETag"])
        except FileNotFoundError:
            return None
        except RefusedError:
            # The answer to a HEAD request has no body, so a listing must tell what went wrong.
            # A policy that allows only some prefixes also refuses a HEAD of a missing key.
            listed = self._call("list_objects_v2", Prefix=self.key, MaxKeys=1).get("Contents")
        if not listed or listed[0]["Key"] != self.key:
            return None
        return Entry(self.uri, name, listed[0]["Size"], listed[0]["ETag"])

    def walk(self) -> Iterator[Entry]:
        return self._walk(())

    def walk_without(self, folder: str) -> Iterator[Entry]:
        return self._walk((f"{folder}/",))

    def get(self, **parameters: str) -> tuple[bytes, dict[str, Any]]:
        """The body and the rest of S3's answer. A body that breaks off is asked for again."""

        def get(s3: Any) -> tuple[bytes, dict[str, Any]]:
            answer = s3.get_object(Bucket=self.bucket, Key=self.key, **parameters)
            return answer.pop("Body").read(), answer

        return send(self.uri, get)

    def _walk(self, left_out: tuple[str, ...]) -> Iterator[Entry]:
        prefix = f"{self.key}/" if self.key else ""
        after: dict[str, str] = {}
        while True:
            page, name = self._call("list_objects_v2", Prefix=prefix, **after), ""
            for item in page.get("Contents", ()):
                name = item["Key"].removeprefix(prefix)
                is_folder = item["Key"].endswith("/")  # a console's stand-in for one
                if not (is_folder or name.startswith(left_out)):
                    yield Entry(f"{self.uri}/{name}", name, item["Size"], item["ETag"])
            if not page.get("IsTruncated"):
                return
            after = {"ContinuationToken": page["NextContinuationToken"]}
            for folder in left_out:
                if folder <= name < f"{folder}~":  # The listing jumps over the rest of it.
                    after = {"StartAfter": f"{prefix}{folder}~"}

    def _call(self, operation: str, **parameters: Any) -> Any:
        return send(self.uri, lambda s3: getattr(s3, operation)(Bucket=self.bucket, **parameters))


class _Stream(io.RawIOBase):
    """Reads one version of an object by ranges. Each request outlasts an outage by itself."""

    def __init__(self, location: S3Location) -> None:
        self._location = location
        self._position = self._size = self._block_start = 0
        self._block = b""
        self._version: dict[str, str] = {}
        self._fetch(min(FIRST_BLOCK, BLOCK))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError(22, "Cannot seek before the start", self._location.uri)
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        offset = self._position - self._block_start
        if not 0 <= offset < len(self._block):
            ahead = 2 * offset if offset == len(self._block) else 0
            self._fetch(min(max(ahead, len(buffer), FIRST_BLOCK), BLOCK))
            offset = 0
        data = memoryview(self._block)[offset : offset + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch(self, count: int) -> None:
        span = f"bytes={self._position}-{self._position + count - 1}"
        try:
            self._block, answer = self._location.get(Range=span, **self._version)
        except RefusedError as error:
            if error.status == RANGE_IS_EMPTY and not self._version:
                return  # the object has no bytes
            if error.status in (CONDITION_FAILED, RANGE_IS_EMPTY):
                raise RayemError(f"{self._location} changed while it was being read.") from None
            raise
        self._block_start, self._version = self._position, {"IfMatch": answer["ETag"]}
        self._size = int(answer.get("ContentRange", "").rpartition("/")[2] or len(self._block))
