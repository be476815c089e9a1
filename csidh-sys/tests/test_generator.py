"""The generator's chains and strategies, and the search tool from end to end."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
from generator import costs, strategy
from generator.backends.avx2 import safe_plan
from generator.backends.avx2.bounds import BoundError, prove
from generator.chains import chains
from generator.primes import CRATE, load_primes
from generator.sets import load_sets


def run(*arguments):
    return subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=CRATE, capture_output=True, text=True)


def test_the_generated_files_are_current():
    done = run("generator", "--check")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("change", "terms", "cause"),
    [({}, 14, "64 bits"), ({"bits": 29, "reduced": 74}, 1, "32 bits"), ({"skipped": 5}, 1, "skipped")],
)
def test_the_proof_for_avx2_refuses_an_unsafe_plan(change, terms, cause):
    plan, _ = safe_plan(next(prime for prime in load_primes() if prime.name == "p2048d"))
    with pytest.raises(BoundError, match=cause):
        prove(replace(plan, **change), terms)


def test_every_chain_reaches_its_degree():
    for ell in max(load_primes(), key=lambda prime: len(prime.ells)).ells:
        for chain in chains(ell):
            a, b = 1, 2
            for bit in reversed(bin(chain)[3:]):
                a, b = a if bit == "1" else b, a + b
            assert a + b == ell


def test_the_strategy_is_optimal():
    windows = [(ell,) for ell in load_primes()[0].ells[::3]]
    push = [costs.best_isogeny(window, strategy.TYPICAL_PUSHES).push for window in windows]
    chain = list(map(costs.chain, windows))

    @cache
    def best(first, end):
        return min(
            (
                best(first, middle)
                + best(middle, end)
                + sum(push[first:middle]) * min(2, end - middle)
                + sum(chain[middle:end])
                for middle in range(first + 1, end)
            ),
            default=0,
        )

    slots = strategy.plan(windows).slots
    assert sum(slot.pushes * push[i] + slot.chains * chain[i] for i, slot in enumerate(slots)) == best(0, len(windows))


@pytest.mark.parametrize("scheme", ["ctidh", "dctidh"])
def test_the_search_finds_a_set_that_the_generator_takes(scheme, tmp_path):
    found = json.loads(
        run("generator.search", "--scheme", scheme, "--field-bits", 255, "--key-bits", 40, "--iterations", 200).stdout
    )
    file = tmp_path / "parameters.json"
    file.write_text(json.dumps({"primes": {"p255": found["prime"]}, "sets": {"new": found["set"] | {"id": 99}}}))
    assert run("generator", "--parameters", file, "--out", tmp_path / "out", "--portable-only").returncode == 0
    [parameters] = load_sets(file)
    assert parameters.prime.bits == 255 and 40 <= parameters.key_space_bits < 42


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--field-bits", 64], "do not give 2^200 keys"), (["--prime", "p7"], "p512"), (["--field-bits", 5], "from 16")],
)
def test_the_search_says_why_it_cannot(arguments, cause):
    done = run("generator.search", "--scheme", "dctidh", "--key-bits", 200, *arguments)
    assert done.returncode == 1 and cause in done.stderr
