"""The primes and sets as the C tables of c/parameters.h."""

import math
from collections.abc import Mapping, Sequence

from . import point_seeds, strategy
from .backends import ifma
from .c_text import braces, hex_braces, split
from .chains import chains, shortest_steps
from .primes import Prime
from .sets import ParameterSet

# The limits of c/parameters.h, c/support/words.h, c/field/field.h and c/action/helper.h.
MAX_DEGREES = 400
MAX_BAND_SIZE = 64
MAX_BAND_BOUND = 31
MAX_BITS = 9216
FIELD_CAPACITY = 2048
MAX_RIDERS = 32

SOUNDNESS_BITS = 128


def _check_limits(parameters: ParameterSet, plan: strategy.Strategy) -> None:
    prime, bands = parameters.prime, parameters.bands
    limits = {
        f"the prime has at most {MAX_BITS} bits": prime.bits <= MAX_BITS,
        "4 divides p + 1": prime.two_power >= 2,
        f"the prime has at most {MAX_DEGREES} degrees": len(prime.ells) <= MAX_DEGREES,
        f"a band has at most {MAX_BAND_SIZE} degrees": all(len(b.indices) <= MAX_BAND_SIZE for b in bands),
        f"a bound is at most {MAX_BAND_BOUND}": all(b.bound <= MAX_BAND_BOUND for b in bands),
        "the sampler draws a band from 1 to 2^63 ranks": all(0 < parameters.ranks_of(b) < 1 << 63 for b in bands),
        "dCTIDH's largest degree is in no band": parameters.scheme != "dctidh" or bands[-1].indices.stop < len(prime.ells),
        "a point seed has 2 bytes or more": parameters.point_seed_bytes >= 2 or not parameters.one_round,
        f"a round holds at most {MAX_RIDERS} points": all(slot.pushes + 4 <= MAX_RIDERS for slot in plan.slots),
        "an isogeny fits the field's stack": all(
            slot.isogeny.elements + 8 * MAX_RIDERS <= FIELD_CAPACITY for slot in plan.slots
        ),
    }
    for limit, holds in limits.items():
        if not holds:
            raise ValueError(f"{parameters.name} is outside the library's limits, by which {limit}")


def _first_kernel_is_proof(parameters: ParameterSet, plan: strategy.Strategy) -> bool:
    """The bound of c/action/seedless.md. The last descent to the first kernel may repeat the degrees that it passes."""
    end = len(plan.slots)
    for split_at in plan.splits:
        if split_at == 1:
            break
        end = split_at
    repeated = math.prod(slot.window[-1] for slot in plan.slots[1:end])
    return repeated.bit_length() + 4 - parameters.prime.bits / 2 <= -SOUNDNESS_BITS


def _range(indices: range) -> str:
    return f"{{{indices.start}, {indices.stop}}}"


def _structure(declaration: str, members: Mapping[str, object]) -> str:
    return "\n".join(
        [f"static const {declaration} = {{", *(f"    .{key} = {value}," for key, value in members.items()), "};"]
    )


def _prime(prime: Prime, backends: Sequence[str]) -> str:
    name, words = prime.name, prime.words
    degrees = (f"{{{ell}, {shortest_steps(ell)}, {{{', '.join(map(str, chains(ell)))}}}}}" for ell in prime.ells)
    minus_inverse = -pow(prime.p, -1, 1 << 64) % (1 << 64)
    members = {
        "modulus": f"{{{prime.bits}, {words}, {prime.two_power}, {minus_inverse:#x}u, {name}_p, {name}_r_squared}}",
        "degree_count": len(prime.ells),
        "degrees": f"{name}_degrees",
    }
    members |= {f"backends[CSIDH_BACKEND_{kind.upper()}]": f"ON_X86_64(&csidh_{kind}_{name})" for kind in backends}
    declarations = [f"extern const backend csidh_{kind}_{name};" for kind in backends]
    if "ifma" in backends and ifma.supports_batches(prime):
        declarations.append(f"extern const backend csidh_ifma_batch_{name};")
        members["ifma_batch"] = f"ON_X86_64(&csidh_ifma_batch_{name})"
    return "\n".join(
        [
            *declarations,
            f"static const word {name}_p[] = {hex_braces(split(prime.p, 64, words))};",
            f"static const word {name}_r_squared[] = {hex_braces(split(pow(2, 128 * words, prime.p), 64, words))};",
            f"static const degree {name}_degrees[] = {braces(degrees)};",
            _structure(f"prime {name}", members),
        ]
    )


def _symbol(parameters: ParameterSet) -> str:
    return parameters.name.replace("-", "_")


def _set(parameters: ParameterSet) -> str:
    plan = strategy.plan_for(parameters)
    _check_limits(parameters, plan)
    symbol, field_bytes = _symbol(parameters), 8 * parameters.prime.words
    bands = (f"{{{_range(band.indices)}, {band.bound}}}" for band in parameters.bands)
    slots = (f"{{{_range(w)}, {slot.isogeny.baby_steps}}}" for w, slot in zip(parameters.slots, plan.slots, strict=True))
    members = {
        "info.name": f'"{parameters.name}"',
        "info.id": parameters.id,
        "info.scheme": f"CSIDH_SCHEME_{parameters.scheme.upper()}",
        "info.prime_bits": parameters.prime.bits,
        "info.key_space_bits": f"{parameters.key_space_bits:.4f}",
        "info.secret_key_bytes": parameters.secret_key_bytes,
        "info.public_key_bytes": field_bytes + parameters.point_seed_bytes,
        "info.shared_secret_bytes": field_bytes,
        "prime": f"&{parameters.prime.name}",
        "used": _range(parameters.used),
        "band_count": len(parameters.bands),
        "bands": f"{symbol}_bands",
        "slot_count": len(parameters.slots),
        "slots": f"{symbol}_slots",
        "strategy": f"{symbol}_strategy",
    }
    if parameters.one_round:
        members["point_seed_bytes"] = parameters.point_seed_bytes
        members["first_point_seed"] = point_seeds.first_point_seed(parameters)
        members["point_seed_filter_end"] = point_seeds.best_filter_end(parameters)
    if parameters.scheme == "dctidh":
        members["first_kernel_is_proof"] = int(_first_kernel_is_proof(parameters, plan))
    return "\n".join(
        [
            f"static const band {symbol}_bands[] = {braces(bands)};",
            f"static const slot {symbol}_slots[] = {braces(slots)};",
            f"static const uint16_t {symbol}_strategy[] = {braces(plan.splits or [0])};",
            _structure(f"csidh_set {symbol}", members),
        ]
    )


def source(backends: Mapping[Prime, Sequence[str]], sets: list[ParameterSet]) -> str:
    """`backends` names the generated back ends of each prime."""
    parts = [
        '#include "parameters.h"',
        "#ifdef CSIDH_X86_64\n#define ON_X86_64(table) table\n#else\n#define ON_X86_64(table) NULL\n#endif",
        *(_prime(prime, kinds) for prime, kinds in backends.items()),
        *map(_set, sets),
        f"const csidh_set *const csidh_set_table[] = {braces([*(f'&{_symbol(s)}' for s in sets), 'NULL'])};",
    ]
    return "\n\n".join(parts) + "\n"
