"""dCTIDH without a seed: each claim of action/seedless.md, on primes so small that every case can be counted."""

import math
import subprocess
from collections import Counter
from itertools import product

import pytest
from conftest import OK, TOYS, build, signed_bytes, vectors
from csidh_model import ParameterSet
from test_toys import all_keys, orbit

NOT_SUPERSINGULAR, DEGENERATE_SEED = 10, 11
# The degrees are 3, 5, 7, 11 and the spare 17. The two slots have the windows from 3 and from 5.
WIDE = "dctidh-78539"
EXTREME_KEYS = [(1, 1, 0, 0, 0), (0, 0, -1, 1, 0)]


def count(what, name, exponents):
    done = subprocess.run([build("seedless"), what, name, *map(str, exponents)], check=True, capture_output=True, text=True)
    return [[int(word) for word in line.split()] for line in done.stdout.splitlines()]


def with_point_seed(model, a, seed):
    return model.field.encode(a) + seed.to_bytes(model.point_seed_bytes, "little")


# With opposite signs, the descent to the first kernel multiplies by 5 a second time.
@pytest.mark.parametrize(
    ("name", "key", "repeated"),
    [("dctidh-419", (0, -1, 0), 1), ("dctidh-419-pair", (1, -1, 0), 5), ("dctidh-839-pair", (-1, 1, 0), 5)],
)
def test_every_input_on_every_curve_keeps_the_bound(name, key, repeated):
    field = ParameterSet(name, TOYS).field
    p, side, valid = int(field.p), next(filter(None, key)), orbit(field) - {0}
    squares = {x * x % p for x in range(1, p)}
    rows = count("verdicts", name, key)
    assert {a for a, _, _ in rows} == {a for a in range(1, p) if (a * a - 4) % p not in squares | {0}} > valid
    for a, kernels, points in rows:
        trace = -sum(1 if y in squares else -1 for x in range(1, p) if (y := (x * x * x + a * x * x + x) % p))
        assert (trace == 0) == (a in valid)
        if trace == 0:
            assert kernels == points == p
            continue
        killed = math.gcd(repeated * (p + 1), p + 1 - side * trace)
        assert killed <= 2 * repeated * math.sqrt(p)
        # Two points share an x, four u share a point, and 0, 1 and -1 pass on any curve.
        assert kernels <= 4 * (killed - 2) // 2 + 3
        assert points <= 2 * math.sqrt(p) + 1


def test_the_ladder_gives_every_multiple_that_a_chain_does():
    assert count("ladders", "dctidh-419", (1, 0, 0)) == [[414 * 420 * 3, 0]]


@pytest.mark.parametrize("key", EXTREME_KEYS)
def test_kernels_are_lacking_independently_once_in_their_degree(key):
    field = ParameterSet(WIDE, TOYS).field
    ells = [ell for ell, exponent in zip(field.ells, key, strict=True) if exponent]
    for pattern, [inputs] in enumerate(count("lacks", WIDE, key)):
        expected = math.prod(1 / ell if pattern >> slot & 1 else 1 - 1 / ell for slot, ell in enumerate(ells))
        assert abs(inputs / int(field.p) - expected) < 3 / math.sqrt(field.p)


def test_the_work_has_one_distribution_for_extreme_keys():
    first, second = (Counter(work for [work] in count("traces", WIDE, key)) for key in EXTREME_KEYS)
    runs = first.total()
    for traces in first, second:
        # Without the coin, the second key would need no repair in 78% of its runs.
        assert abs(traces[min(first)] / runs - (1 - 1 / 3) * (1 - 1 / 5)) < 0.04
    for work in first | second:
        assert abs(first[work] - second[work]) <= 4.5 * math.sqrt(first[work] + second[work])


@pytest.mark.parametrize("name", ["dctidh-419", "dctidh-839-pair"])
def test_a_derivation_takes_exactly_the_orbit_whatever_the_seed(toys, name):
    model = ParameterSet(name, TOYS)
    valid, secret = orbit(model.field) - {0}, toys.result("sample", name, bytes(32))
    for a, (command, checked) in product(range(model.field.p), [("shared", False), ("unchecked", True), ("curve", False)]):
        status, output = toys.call(command, name, secret, with_point_seed(model, a, a % 4), checked=checked)
        assert (status == OK) == (a in valid)
        if command != "curve":
            assert output == (model.shared(secret, with_point_seed(model, a, 0)) if a in valid else bytes(len(output)))


def test_every_key_survives_its_repair_rounds(toys):
    model = ParameterSet(WIDE, TOYS)
    signs = (signed_bytes(key) for key in product((-1, 0, 1), repeat=4) if sum(map(abs, key)) == 2)
    secrets = [key + bytes(1) for key in signs]
    assert set(secrets) == {secret for secret, allowed in all_keys(model) if allowed}
    for index, secret in enumerate(secrets):
        peer = toys.result("seedless", WIDE, secret, checked=index % 2)
        assert peer == model.public(secret)[:-2] + bytes(2)
        assert toys.call("validate", WIDE, peer=peer)[0] == DEGENERATE_SEED
        for first in range(0, len(secrets), 3):
            together = secrets[first : first + 3]
            expected = [model.shared(key, peer) for key in together]
            assert toys.result("shared", WIDE, b"".join(together), peer) == b"".join(expected)
            assert toys.result("shared", WIDE, together[0], peer) == expected[0]


def test_the_action_alone_refuses_an_ordinary_curve_of_the_real_set(library):
    file = vectors("dctidh-2048")
    secret, peer = bytes.fromhex(file["alice"]["secret"]), bytes.fromhex(file["invalid_public"]["ordinary curve"])
    for command in "shared", "unchecked":
        assert library.call(command, "dctidh-2048", secret, peer) == (NOT_SUPERSINGULAR, bytes(256))
