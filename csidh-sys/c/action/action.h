/* The group action: a secret key moves a curve. README.md defines the words used in this layer.
 *
 * Keys, the random stream, and every curve after the first are secret. */
#ifndef CSIDH_ACTION_ACTION_H
#define CSIDH_ACTION_ACTION_H

#include "action/secret_key.h"
#include "curve/curve.h"

/* A step succeeds with probability (2/3)^CSIDH_MAX_BATCH at least, and on the real sets far more often. So
 * only an invalid curve or a fault needs this many rounds. */
#define MAX_ROUNDS 512

typedef struct action_request {
    const csidh_set *set;
    /* `count` keys back to back, 1 <= count <= MAX_INSTANCES. They may lie outside the key space. */
    const uint8_t *secret_keys;
    size_t count;
    /* Null for the starting curve. Otherwise as `act` requires. */
    const uint8_t *peer_key;
    const uint8_t *randomness;
    /* May be null. */
    csidh_helper *helper;
} action_request;

/* What a slot does. All but `runs` and the window is secret. */
typedef struct step {
    /* It takes part in the next round, or has its turn still to come in this one. */
    bool runs;
    hidden_degree degree;
    choice on_twist;
} step;

/* An action under way, for each of the field's instances. */
typedef struct action {
    field *f;
    const csidh_set *set;
    csidh_helper *helper;
    exponents keys[MAX_INSTANCES];
    shake256 stream;
    /* Between rounds the curve is affine, and this is its coefficient A. */
    curve e;
    element coefficient;
    /* One for each of the set's slots. */
    step steps[MAX_DEGREES];
} action;

/* Writes enc(A) for each key, `spacing` bytes apart. The caller wipes the stack, and after an error the
 * output.
 *
 * The peer's key is reduced, and
 *   - under CTIDH and dCSIDH valid, point seed included;
 *   - under dCTIDH with fault checks likewise;
 *   - under dCTIDH otherwise of the right shape, and supersingular unless `first_kernel_is_proof`.
 * On other keys the call still ends, but gives the secret keys away. */
static csidh_status act(const action_request *request, uint8_t *encodings, size_t spacing,
                        const csidh_options *options);

/* The schemes. Each takes keys from its key space, and replaces the curve with its image. */

/* Uses up the keys. */
static void ctidh_act(action *a);
/* The points of `point_seed` have every used degree. */
static void dcsidh_act(action *a, element point_seed);
/* Fails with CSIDH_NOT_SUPERSINGULAR, before any isogeny, if the curve is ordinary. */
static void dctidh_act(action *a);
/* The points of `point_seed` have every used degree. */
static void dctidh_act_on_point_seed(action *a, element point_seed);
/* The same, with fault checks. It is entered as padding, and ends that. */
static void dctidh_act_checked(action *a, element point_seed);

/* Fills the action's steps from its keys. */
static void dctidh_plan(action *a);
/* Fills `steps`, one for each slot of the band, with its degrees in rising order. */
static void dctidh_plan_band(const action *a, step *steps, const slot *slots, const band *b);

/* Heads with the probability that makes a step succeed in 1 - 1 / smallest of all cases, if its point lacks
 * the degree in 1 / ell of them; or, for a `dummy`, never lacks it. Only `smallest` is public, and is at most
 * ell.
 */
static word toss_coin(shake256 *stream, word smallest, word ell, word dummy);

#endif
