"""The seed expansion as action/secret_key.h describes it, against the library and the committed vectors."""

import hashlib
import io
import json
from functools import cache

from conftest import ROOT, signed_bytes
from csidh_model import PARAMETERS, ParameterSet

VECTORS = ROOT / "testdata" / "seed-expansion.json"


def expand(name, seed):
    spec = ParameterSet(name).spec
    stream = io.BytesIO(hashlib.shake_256(b"csidh secret key" + bytes([spec["id"]]) + seed).digest(1 << 14))

    def read(size):
        return int.from_bytes(stream.read(size), "little")

    if spec["scheme"] == "dcsidh":
        size = -(-spec["ells_used"] // 8)
        return (read(size) % (1 << spec["ells_used"])).to_bytes(size, "little")
    exact = spec["scheme"] == "dctidh"

    def values(budget):
        return [0, 1][: budget + 1] if exact else [0] + [sign * size for size in range(1, budget + 1) for sign in (1, -1)]

    @cache
    def vectors(length, budget):
        if length == 0:
            return int(budget == 0 or not exact)
        return sum(vectors(length - 1, budget - abs(value)) for value in values(budget))

    exponents = []
    for size, budget in zip(spec["band_sizes"], spec["band_bounds"], strict=True):
        if budget == 0:
            exponents += [0] * size
            continue
        rank = total = vectors(size, budget)
        while rank >= total:
            rank = read(8) % (1 << total.bit_length())
        for rest in reversed(range(size)):
            for value in values(budget):
                if rank < vectors(rest, budget - abs(value)):
                    break
                rank -= vectors(rest, budget - abs(value))
            budget -= abs(value)
            exponents.append(-value if exact and read(8) % 2 else value)
    return signed_bytes(exponents)


def test_the_committed_vectors_follow_the_description():
    file = json.loads(VECTORS.read_text())
    names = json.loads(PARAMETERS.read_text())["sets"]
    assert file["secret_keys"] == {name: expand(name, bytes.fromhex(file["seed"])).hex() for name in names}


def test_the_library_follows_the_description(library):
    for name in json.loads(PARAMETERS.read_text())["sets"]:
        for seed in (bytes([value]) * 32 for value in range(5)):
            assert library.result("sample", name, seed) == expand(name, seed)
