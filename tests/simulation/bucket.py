"""A simulated S3 client under the real store code. Its objects lie in a temporary file."""

import io
import sqlite3
import threading
from collections import Counter
from itertools import count
from unittest.mock import patch

from botocore.exceptions import ClientError

# Assumed seconds that a request waits, and the bytes a second of one connection.
READ, WRITE, A_PAGE, BANDWIDTH = 0.02, 0.04, 0.1, 50e6
# boto3's CPU seconds, from `python -m benchmarks.driver_costs`, rounded up.
A_REQUEST, A_LISTED_KEY = 0.002, 0.00002
PAGE = 1000  # keys


class Bucket:
    def __init__(self, clock):
        self.requests = Counter()
        self._clock, self._versions, self._lock = clock, count(), threading.Lock()
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("create table objects (key text primary key, size, tag, body)")

    def serving(self):
        return patch("rayem.storage.s3_client._client", lambda access, known: self)

    def add(self, key, size, body=b""):
        """An object that nobody reads may have a size without the bytes."""
        tag = f'"{next(self._versions):032x}"'
        self._query("replace into objects values (?, ?, ?, ?)", key, size, tag, body)
        return {"ETag": tag}

    def put_object(self, Bucket, Key, Body, **conditions):
        self._take("put", WRITE + len(Body) / BANDWIDTH)
        return self.add(Key, len(Body), Body)

    def get_object(self, Bucket, Key):
        size, tag, body = self._find("get", Key)
        self._clock.sleep(size / BANDWIDTH)
        return {"Body": io.BytesIO(body), "ETag": tag}

    def head_object(self, Bucket, Key):
        size, tag, _ = self._find("head", Key)
        return {"ContentLength": size, "ETag": tag}

    def delete_object(self, Bucket, Key):
        self.delete_objects(Bucket, {"Objects": [{"Key": Key}]})

    def delete_objects(self, Bucket, Delete):
        self._take("delete", WRITE)
        for each in Delete["Objects"]:
            self._query("delete from objects where key = ?", each["Key"])
        return {}

    def list_objects_v2(self, Bucket, Prefix, ContinuationToken="", StartAfter=""):
        query = "select key, size, tag from objects where key >= ? and key < ? order by key limit ?"
        first = ContinuationToken or (StartAfter and f"{StartAfter}\0") or Prefix
        rows = self._query(query, first, f"{Prefix}\U0010ffff", PAGE + 1)
        self._take("list", A_PAGE)
        self._clock.charge(A_LISTED_KEY * len(rows))
        page = {"Contents": [{"Key": k, "Size": size, "ETag": tag} for k, size, tag in rows[:PAGE]]}
        more = len(rows) > PAGE
        return page | {"IsTruncated": more, "NextContinuationToken": more and rows[-1][0]}

    def _find(self, kind, key):
        self._take(kind, READ)
        for found in self._query("select size, tag, body from objects where key = ?", key):
            return found
        missing = {"Error": {"Code": "NoSuchKey"}, "ResponseMetadata": {"HTTPStatusCode": 404}}
        raise ClientError(missing, kind)

    def _take(self, kind, seconds):
        self.requests[kind] += 1
        self._clock.charge(A_REQUEST)
        self._clock.sleep(seconds)

    def _query(self, query, *values):
        with self._lock, self._clock.elsewhere():  # The claim has a thread of its own.
            return self._db.execute(query, values).fetchall()
