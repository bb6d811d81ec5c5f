"""Locations in a bucket. boto3 lists and writes whole objects; pyarrow streams large ones.

A bucket that has never answered gets a few seconds, since a wrong endpoint is the likely cause.
One that has is waited for through an outage.
"""

import io
import logging
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, BinaryIO, TypeVar
from urllib.parse import urlsplit

import boto3
from botocore import exceptions
from botocore.config import Config

from rayem.core.errors import RayemError
from rayem.storage import retry
from rayem.storage.interface import Entry, Location

BLOCK = 8 << 20  # a stream's requests; a smaller object is fetched whole
PART = 1 << 30  # larger uploads go in parts: one request holds at most 5 GB

log = logging.getLogger(__name__)
Result = TypeVar("Result")
_answered: set[str] = set()

_PASSING = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)
_PASSING_CODES = ("RequestTimeout", "ConditionalRequestConflict")
_CURES = {
    "NoSuchBucket": "there is no such bucket.",
    "InvalidAccessKeyId": "the store does not know this access key. Check AWS_ACCESS_KEY_ID.",
    "SignatureDoesNotMatch": "the secret key is wrong. Check AWS_SECRET_ACCESS_KEY.",
    "ExpiredToken": "the credentials have expired. Renew them and run the command again.",
    "AccessDenied": "access is denied. Check the credentials and the bucket's policy.",
    "NotImplemented": "the store lacks conditional writes, which rayem needs for its output.",
}


class ConditionError(Exception):
    """A conditional write found something else than it expected."""


@cache
def _client(patient: bool) -> Any:
    timeouts = {"connect_timeout": 10 if patient else 3, "read_timeout": 60 if patient else 5}
    config = Config(retries={"total_max_attempts": 1}, max_pool_connections=32, **timeouts)
    try:
        return boto3.session.Session().client("s3", config=config)
    except ValueError:
        raise RayemError("AWS_ENDPOINT_URL is not a URL such as https://host:9000.") from None


@cache
def _filesystem(bucket: str) -> Any:
    from pyarrow.fs import AwsStandardS3RetryStrategy, S3FileSystem

    # pyarrow ignores AWS_ENDPOINT_URL, and without a region it asks AWS for one.
    client = _client(True)
    region = client.head_bucket(Bucket=bucket).get("BucketRegion") or client.meta.region_name
    endpoint = client.meta.endpoint_url
    return S3FileSystem(
        region=region,
        endpoint_override=None if endpoint.endswith(".amazonaws.com") else endpoint,
        retry_strategy=AwsStandardS3RetryStrategy(1),
        connect_timeout=10,
        request_timeout=60,
    )


class S3Location(Location):
    @property
    def bucket(self) -> str:
        return self.uri.removeprefix("s3://").partition("/")[0]

    @property
    def key(self) -> str:
        return self.uri.removeprefix("s3://").partition("/")[2]

    def open(self) -> BinaryIO:
        entry = self.stat()
        if entry is None or entry.size <= BLOCK:
            return io.BytesIO(self.read())
        return io.BufferedReader(_Stream(self, entry.size), BLOCK)

    def read(self) -> bytes:
        return self._get()[0]

    def write(self, data: bytes) -> None:
        if len(data) > PART:
            self.attempt(lambda s3: s3.upload_fileobj(io.BytesIO(data), self.bucket, self.key))
        else:
            self._put(data)

    def swap(self, expected: bytes | None, data: bytes) -> bool:
        try:
            if expected is None:
                self._put(data, IfNoneMatch="*")
                return True
            found, tag = self._get()
            if found == expected:
                self._put(data, IfMatch=tag)
            return found == expected
        except ConditionError:  # perhaps by our own first try, whose answer was lost
            return self.exists() and self.read() == data
        except FileNotFoundError:
            return False

    def delete(self) -> None:
        self.attempt(lambda s3: s3.delete_object(Bucket=self.bucket, Key=self.key))

    def stat(self) -> Entry | None:
        # A listing, since the answer to a HEAD request has no body to tell what went wrong.
        first = self._list(Prefix=self.key, MaxKeys=1).get("Contents")
        if not first or first[0]["Key"] != self.key:
            return None
        return Entry(self.uri, self.key.rpartition("/")[2], first[0]["Size"], first[0]["ETag"])

    def walk(self) -> Iterator[Entry]:
        prefix = f"{self.key}/" if self.key else ""
        after: dict[str, str] = {}
        while True:
            page = self._list(Prefix=prefix, **after)
            for item in page.get("Contents", ()):
                if not item["Key"].endswith("/"):  # a console's stand-in for a folder
                    name = item["Key"].removeprefix(prefix)
                    yield Entry(f"{self.uri}/{name}", name, item["Size"], item["ETag"])
            if not page.get("IsTruncated"):
                return
            after = {"ContinuationToken": page["NextContinuationToken"]}

    def _list(self, **query: Any) -> Any:
        return self.attempt(lambda s3: s3.list_objects_v2(Bucket=self.bucket, **query))

    def _get(self) -> tuple[bytes, str]:
        def get(s3: Any) -> tuple[bytes, str]:
            answer = s3.get_object(Bucket=self.bucket, Key=self.key)
            return answer["Body"].read(), answer["ETag"]

        return self.attempt(get)

    def _put(self, data: bytes, **condition: str) -> None:
        self.attempt(
            lambda s3: s3.put_object(Bucket=self.bucket, Key=self.key, Body=data, **condition)
        )

    def attempt(self, request: Callable[[Any], Result]) -> Result:
        """Make a request with a client, again and again while its failure may pass."""
        patient = retry.assured() or self.bucket in _answered
        pauses = retry.pauses(patient)
        while True:
            try:
                result = request(_client(patient))
                _answered.add(self.bucket)
                return result
            except (exceptions.ClientError, exceptions.BotoCoreError, OSError) as error:
                trouble = self._passing(error)
            pause = next(pauses, None)
            if pause is None:
                host = urlsplit(_client(patient).meta.endpoint_url).netloc.rpartition("@")[2]
                raise RayemError(f"{self}: {host} {trouble}. Check AWS_ENDPOINT_URL and the store.")
            if pause >= retry.LONGEST_PAUSE / 2:
                log.warning("%s: the store %s. Trying again.", self, trouble)
            time.sleep(pause)

    def _passing(self, error: Exception) -> str:
        """Words for a failure that may pass. Any other is raised, without the request's secrets."""
        if isinstance(error, exceptions.ClientError):
            code = error.response.get("Error", {}).get("Code", "")
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if code == "NoSuchKey":
                raise FileNotFoundError(2, "No such object", self.uri) from None
            if status == 412:
                raise ConditionError from None
            if status in (429, 500, 502, 503, 504) or code in _PASSING_CODES:
                return f"answers {code}"
            raise RayemError(f"{self}: {_CURES.get(code, f'the store answers {code}.')}") from None
        if isinstance(error, (*_PASSING, OSError)):
            return "does not answer"
        if isinstance(error, exceptions.NoCredentialsError):
            raise RayemError(
                f"{self}: no AWS credentials. Set keys, a profile or a role."
            ) from None
        raise RayemError(f"{self}: {' '.join(str(error).split())}") from None


class _Stream(io.RawIOBase):
    """Ranged reads, each of which outlasts an outage by itself."""

    def __init__(self, location: S3Location, size: int) -> None:
        self._location, self._size, self._position = location, size, 0
        path = f"{location.bucket}/{location.key}"
        self._file = location.attempt(lambda _: _filesystem(location.bucket).open_input_file(path))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self._size - self._position)
        if count <= 0:
            return 0
        data = self._location.attempt(lambda _: self._file.read_at(count, self._position))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
