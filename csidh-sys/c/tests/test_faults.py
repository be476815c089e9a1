"""Seeded fault campaigns. README.md has the longer ones."""

import subprocess

import pytest
from conftest import build

VICTIMS = [("own", "ctidh-small"), ("own", "dcsidh-small"), ("own", "dctidh-small"), ("oayt", "ctidh-small")]


def campaign(*arguments):
    done = subprocess.run([build("fault_campaign"), *map(str, arguments)], check=True, capture_output=True, text=True)
    return [line.split() for line in done.stdout.splitlines()]


@pytest.mark.parametrize("victim", VICTIMS, ids=str)
def test_only_the_checks_keep_wrong_secrets_in(victim):
    rows = {mode: campaign("inject", *victim, mode, faults) for mode, faults in (("unchecked", 60), ("checked", 320))}
    errors, right, key_dependent, wrong = (sum(int(row[column]) for row in rows["checked"]) for column in range(2, 6))
    assert errors + right + key_dependent == 320 and wrong == 0
    # Forcing a mask to zero, an eighth of the faults, mostly finds it zero.
    assert errors > 220
    assert any(int(row[5]) for row in rows["unchecked"])


def check_sweep(stride):
    [(faults, wrong)] = campaign("sweep", "own", "dctidh-small", "checked", stride)
    assert int(faults) > 10_000 / stride and int(wrong) == 0


def test_no_seventh_place_in_dctidh_releases_a_wrong_secret():
    check_sweep(7)


def test_aimed_faults_recover_an_oayt_key_only_without_the_checks():
    key, recovered = campaign("recover", "oayt", "ctidh-small", "unchecked")
    assert recovered == key and len(set(key)) == 3
    key, recovered = campaign("recover", "oayt", "ctidh-small", "checked")
    assert set(recovered) == {"2"}, "every step looks real"


@pytest.mark.parametrize("name", ["dctidh-small", "dcsidh-small"])
def test_forced_masks_recover_a_key_unless_they_are_blinded(name):
    for mode in "unchecked", "unblinded":
        [(facts, guesses, _)] = campaign("masks", "own", name, mode)
        assert guesses == facts and set(facts) == {"0", "1"}
    [(_, guesses, _)] = campaign("masks", "own", name, "checked")
    assert set(guesses) == {"0"}, "each mask can be zeroed unnoticed, whatever the key"
