"""A replace through the generated client, beside json.dumps and a bare httpx request of the same items."""

import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable

import httpx
from excerpta_client import AuthenticatedClient
from excerpta_client.api.excerpts import replace_source
from excerpta_client.models import Item, Replacement, SyncResult

ROUNDS = 9
URL, TOKEN = os.environ["EXCERPTA_URL"], os.environ["EXCERPTA_TOKEN"]
SIZE = min(int(sys.argv[1]), 20_000)
WORDS = [f"{number * 7919:x} " for number in range(9000)]
HANZI = [chr(0x4E00 + number) for number in range(3500)]

plain = httpx.Client(base_url=URL, headers={"Authorization": f"Bearer {TOKEN}"})
client = AuthenticatedClient(URL, TOKEN)


def bare(key: str, quotes: list[str]) -> int:
    items = [
        {"externalId": f"{key}:{index}", "quote": quote, "time": index} for index, quote in enumerate(quotes)
    ]
    body = json.dumps({"items": items}, ensure_ascii=False)
    return int(plain.put(f"/v1/sources/{key}", content=body).json()["inserted"])


def generated(key: str, quotes: list[str]) -> int:
    items = [
        Item(external_id=f"{key}:{index}", quote=quote, time=index) for index, quote in enumerate(quotes)
    ]
    counts = replace_source.sync(key, client=client, body=Replacement(items=items))
    assert isinstance(counts, SyncResult), counts
    return counts.inserted


def time_once(way: Callable[[str, list[str]], int], key: str) -> float:
    quotes = ["".join(random.choices(HANZI if index % 2 else WORDS, k=40)) for index in range(SIZE)]
    time.sleep(0.1 + SIZE / 40_000)  # For the indexer.
    started = time.perf_counter()
    assert way(key, quotes) == SIZE
    return (time.perf_counter() - started) * 1000


times: dict[str, list[float]] = {"bare": [], "generated": []}
for number in range(ROUNDS):
    for way in (bare, generated) if number % 2 else (generated, bare):
        times[way.__name__].append(time_once(way, f"python-{number}-{way.__name__}"))
for name, samples in times.items():
    median = statistics.median(samples)
    print(f"{'Python, ' + name:24}{median:9.1f} ms{median / statistics.median(times['bare']):7.2f}")
