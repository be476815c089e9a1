/* CSIDH key exchange: CTIDH, dCSIDH and dCTIDH. Experimental and unaudited.
 *
 * The library has no global state, prints nothing, starts no thread and has no random source. Every
 * function may run on many threads at once, within 256 KiB of stack and 32 MiB of heap, and wipes its working
 * memory. No branch or memory index depends on a secret; functions that end in `_vartime` take no secret.
 *
 * A *seed* is 32 random bytes. A *point seed* is the small number that ends a dCSIDH or dCTIDH public key.
 * docs/csidh.md defines the other words.
 *
 * Buffers have the sizes in the set's `csidh_set_info`. Several keys are `count` such buffers, back to back.
 * On any error the output is all zeros. */
#ifndef CSIDH_H
#define CSIDH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The length of a seed, for a secret key or for an action's randomness. */
#define CSIDH_SEED_BYTES 32
/** The most secret keys that one call takes, csidh_compute apart. */
#define CSIDH_MAX_BATCH 4
/** The most secret keys that csidh_compute takes. */
#define CSIDH_MAX_COMPUTE_BATCH 8

/** What a call came to. Later releases may add values. */
typedef enum csidh_status {
    /** Success. */
    CSIDH_OK = 0,
    /** A null pointer, or a count of keys that is 0 or too large. */
    CSIDH_BAD_ARGUMENT = 1,
    /** This CPU or build lacks the back end that was asked for. */
    CSIDH_BACKEND_UNAVAILABLE = 2,
    /** The working memory could not be allocated. */
    CSIDH_OUT_OF_MEMORY = 3,
    /** The `cancelled` callback returned true. */
    CSIDH_CANCELLED = 4,
    /** The secret key lies outside the set's key space. */
    CSIDH_SECRET_OUT_OF_BOUNDS = 5,
    /** The public key's encoding is not below p. */
    CSIDH_NOT_REDUCED = 6,
    /** The public key is A = 0, with which the secret would be the hash of one's own public key. */
    CSIDH_STARTING_CURVE = 7,
    /** A is 2 or -2. */
    CSIDH_SINGULAR_CURVE = 8,
    /** A^2 - 4 is a square: the curve is ordinary, or supersingular but on the surface. */
    CSIDH_FULL_TWO_TORSION = 9,
    /** The curve is ordinary. */
    CSIDH_NOT_SUPERSINGULAR = 10,
    /** The public key's point seed is 0 or 1, which names no points. */
    CSIDH_DEGENERATE_SEED = 11,
    /** A point that the public key's point seed names lacks a degree that a secret key might use. */
    CSIDH_SEED_LACKS_DEGREE = 12,
    /** The computation contradicted itself: a fault, or an invalid key that was passed as validated. */
    CSIDH_FAULT_DETECTED = 13,
} csidh_status;

/** How a set's secret keys act on curves. */
typedef enum csidh_scheme {
    /** Several rounds on random points. The time depends on the randomness, never on the key. */
    CSIDH_SCHEME_CTIDH = 0,
    /** One isogeny of each degree, on points that the public key names. */
    CSIDH_SCHEME_DCSIDH = 1,
    /** CTIDH's bands in one round, and a short second one for steps that failed. A derivation's time
     * depends on the randomness, never on the key. */
    CSIDH_SCHEME_DCTIDH = 2,
} csidh_scheme;

/** An implementation of the field arithmetic. All give the same results. */
typedef enum csidh_backend {
    /** The fastest that this CPU has for the set. */
    CSIDH_BACKEND_AUTO = 0,
    /** Plain C, for any 64-bit CPU. */
    CSIDH_BACKEND_PORTABLE = 1,
    /** x86-64 with BMI2 and ADX. */
    CSIDH_BACKEND_MULX = 2,
    /** x86-64 with AVX2, BMI2 and ADX. */
    CSIDH_BACKEND_AVX2 = 3,
    /** x86-64 with AVX-512 IFMA. */
    CSIDH_BACKEND_IFMA = 4,
} csidh_backend;

/** A parameter set. Sets are static and never freed. */
typedef struct csidh_set csidh_set;

/** A parameter set's name and sizes. */
typedef struct csidh_set_info {
    const char *name;
    /** The number from which TLS code points and the key's OID derive. */
    uint32_t id;
    csidh_scheme scheme;
    uint32_t prime_bits;
    /** The base-2 logarithm of the number of secret keys. */
    double key_space_bits;
    size_t secret_key_bytes;
    size_t public_key_bytes;
    size_t shared_secret_bytes;
} csidh_set_info;

/** Field operations, summed over a call and all its keys. A helper's are left out. */
typedef struct csidh_counts {
    uint64_t multiplications;
    uint64_t squarings;
    /** Sums of products, each reduced once. */
    uint64_t dots;
    /** The products inside those sums. */
    uint64_t dot_terms;
    uint64_t additions;
    /** Inversions and Legendre symbols. */
    uint64_t gcds;
    /** Products that the back end's lanes had room for; against the products above, the share of lanes used.
     */
    uint64_t lane_slots;
} csidh_counts;

/** How to run a call. All zeros, or a null pointer, gives the defaults. */
typedef struct csidh_options {
    csidh_backend backend;
    /** Polled on the calling thread at points that depend on no secret. True ends the call. May be null. */
    bool (*cancelled)(void *context);
    void *context;
    /** Where the call adds its operation counts. May be null. */
    csidh_counts *counts;
    /** Checks an action against injected faults, and ends with CSIDH_FAULT_DETECTED after one. The results
     * are the same. An action takes about a third more time under dCTIDH, which must then also check the
     * peer's point seed or search for one, and over twice the time otherwise. */
    bool fault_checks;
} csidh_options;

/** The sets in the order of their ids, from index 0; null past the last. */
const csidh_set *csidh_set_at(size_t index);

/** The set with a name such as "dctidh-2048", or null. */
const csidh_set *csidh_set_named(const char *name);

/** The name and sizes of `set`. */
const csidh_set_info *csidh_set_describe(const csidh_set *set);

/** The back end that a call would run on: `wanted`, or the fastest for CSIDH_BACKEND_AUTO. */
csidh_status csidh_backend_resolve(const csidh_set *set, csidh_backend wanted, csidh_backend *resolved);

/** Expands a secret, uniformly random seed into a uniformly random secret key. */
csidh_status csidh_secret_key_from_seed(const csidh_set *set, uint8_t *secret_key,
                                        const uint8_t seed[CSIDH_SEED_BYTES]);

/** Checks that a secret key lies in the key space. Reveals nothing else about it. */
csidh_status csidh_secret_key_check(const csidh_set *set, const uint8_t *secret_key);

/** Computes the public keys of `count` secret keys.
 *
 * `randomness` must be secret and fresh for each call. It never changes a result. */
csidh_status csidh_public_keys(const csidh_set *set, uint8_t *public_keys, const uint8_t *secret_keys,
                               size_t count, const uint8_t randomness[CSIDH_SEED_BYTES],
                               const csidh_options *options);

/** Proves that a public key is valid, point seed included, or says why it is not. */
csidh_status csidh_validate_vartime(const csidh_set *set, const uint8_t *public_key,
                                    const csidh_options *options);

/** Checks all that a derivation relies on, in about a third of the time: the curve, and the point seed only
 * under dCSIDH. An ordinary curve passes with a chance below 2^-128. */
csidh_status csidh_validate_curve_vartime(const csidh_set *set, const uint8_t *public_key,
                                          const csidh_options *options);

/** Computes the secret that each of `count` secret keys shares with `peer_key`.
 *
 * It refuses the keys that csidh_validate_curve_vartime refuses, and does so before any isogeny. */
csidh_status csidh_shared_secrets(const csidh_set *set, uint8_t *shared_secrets, const uint8_t *secret_keys,
                                  size_t count, const uint8_t *peer_key,
                                  const uint8_t randomness[CSIDH_SEED_BYTES], const csidh_options *options);

/** csidh_shared_secrets for a key that either validation has accepted.
 *
 * Validation must have ended before this call starts. On any other key the call still ends, but under CTIDH
 * and dCSIDH its output, its status and its time give the secret keys away. dCTIDH checks the key again. */
csidh_status csidh_shared_secrets_prevalidated(const csidh_set *set, uint8_t *shared_secrets,
                                               const uint8_t *secret_keys, size_t count,
                                               const uint8_t *peer_key,
                                               const uint8_t randomness[CSIDH_SEED_BYTES],
                                               const csidh_options *options);

/** What csidh_compute does. */
typedef enum csidh_task {
    /** As csidh_public_keys. */
    CSIDH_TASK_PUBLIC_KEYS = 0,
    /** The same, but a dCTIDH key gets the point seed 0, which saves most of the time. Derivations take such
     * a key. csidh_validate_vartime does not, and nor does a peer whose library lacks this task. */
    CSIDH_TASK_PUBLIC_KEYS_WITHOUT_SEEDS = 1,
    /** As csidh_shared_secrets. */
    CSIDH_TASK_SHARED_SECRETS = 2,
    /** As csidh_shared_secrets_prevalidated. */
    CSIDH_TASK_SHARED_SECRETS_PREVALIDATED = 3,
} csidh_task;

/** Where a thread that the caller lends meets one call of csidh_compute. */
typedef struct csidh_helper csidh_helper;

/** Does a task, for up to CSIDH_MAX_COMPUTE_BATCH keys. `peer_key` is null for public keys, and only for
 * them.
 *
 * `helper` may be null. Otherwise a thread in csidh_helper_run takes over part of the work. That thread may
 * start late, stall or never come: the call then does the work itself. Fault checks use no helper. */
csidh_status csidh_compute(csidh_task task, const csidh_set *set, uint8_t *output, const uint8_t *secret_keys,
                           size_t count, const uint8_t *peer_key, const uint8_t randomness[CSIDH_SEED_BYTES],
                           const csidh_options *options, csidh_helper *helper);

/** A helper for one call, or null if there is no memory. */
csidh_helper *csidh_helper_new(void);

/** Works for the call that has this helper, until that call needs it no more. Only the first run does
 * anything.
 *
 * Between jobs it spins, and calls `should_leave` again and again, unless that is null. True ends the run.
 * The callback should yield to other threads, and return true once the core is wanted for something else. */
void csidh_helper_run(csidh_helper *helper, bool (*should_leave)(void *context), void *context);

/** Wipes and frees a helper, or does nothing for null. csidh_compute and csidh_helper_run must have returned.
 */
void csidh_helper_free(csidh_helper *helper);

/** How many of `count` secret keys to give to the next call of csidh_compute, to be done with all soonest. */
size_t csidh_best_batch(const csidh_set *set, csidh_backend backend, size_t count);

/** Whether one call for CSIDH_MAX_BATCH secret keys takes clearly less time than a call for each. */
bool csidh_batching_pays(const csidh_set *set, csidh_backend backend);

#ifdef __cplusplus
}
#endif

#endif
