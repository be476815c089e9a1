/* Checks of public keys, and the search for their point seeds. docs/csidh.md lists what each check stops.
 *
 * Everything in this layer is public, takes variable time, and runs on a field of width 1. A public key is
 * enc(A), followed under dCSIDH and dCTIDH by a point seed. A verdict means nothing once the field has
 * stopped. */
#ifndef CSIDH_VALIDATION_VALIDATION_H
#define CSIDH_VALIDATION_VALIDATION_H

#include "curve/curve.h"
#include "field/encoding.h"

/* The longest encoding, and dCSIDH's point seed. */
#define MAX_PUBLIC_KEY_BYTES (MAX_WORDS * sizeof(word) + 16)

/* An affine curve and its coefficient A. */
typedef struct public_curve {
    curve e;
    element coefficient;
} public_curve;

/* What the two points of a point seed have in common. */
typedef struct torsion {
    /* False proves that the curve is not supersingular. */
    bool killed_by_p_plus_one;
    size_t missing;
    /* The product of the degrees that both points have. It divides the order of one of them, on any curve. */
    word order[MAX_WORDS];
} torsion;

typedef enum verdict { ORDINARY, UNDECIDED, SUPERSINGULAR } verdict;

/* Checks of whole keys, which take any bytes of the set's length. Each includes the one before. */
typedef csidh_status key_check(field *f, const csidh_set *set, const uint8_t *public_key);
/* The encoding is reduced, A is not 0, and (0, 0) is the only point of order 2. This is the key's *shape*. */
static key_check check_shape_vartime;
/* The curve passes passes_hashed_points_vartime. The point seed is not read. */
static key_check check_curve_vartime;
/* The curve is proven supersingular, and the point seed's points have every used degree. */
static key_check check_public_key_vartime;

/* Checks the curve, and replaces the point seed with one that works unless it does. The set has point seeds.
 */
static csidh_status mend_point_seed_vartime(field *f, const csidh_set *set, uint8_t *public_key);
/* Writes the least point seed that works after enc(A). The curve is supersingular, and the set has point
 * seeds. */
static void append_point_seed_vartime(field *f, const csidh_set *set, uint8_t *public_key);
/* Sets every instance. Unlike the rest of this layer, it takes a field of any width. */
static void read_point_seed(field *f, element point_seed, const csidh_set *set, const uint8_t *public_key);

/* The functions below take curves that have the right shape. */

/* A proof, by measuring the orders of points. */
static bool is_supersingular_vartime(field *f, const public_curve *c);
/* True for every supersingular curve, and for an ordinary one with a chance below 2^-128, over the hash of
 * `encoding`. It costs a third of the proof. action/seedless.md has the argument. */
static bool passes_hashed_points_vartime(field *f, const public_curve *c, const uint8_t *encoding);
/* Whether p + 1 kills the point with this x. */
static bool p_plus_one_kills_vartime(field *f, const public_curve *c, const_element x);

/* Measures the degrees of `range` on the points of a point seed. */
static torsion measure_torsion_vartime(field *f, const public_curve *c, element point_seed,
                                       degree_range range);
static verdict judge_torsion_vartime(const prime *prime, const torsion *found);
/* The least point seed from 2 whose points have every used degree. The curve is supersingular. */
static uint16_t find_point_seed_vartime(field *f, const csidh_set *set, const public_curve *c);
/* The product of the range's degrees, or unless `selected` is null of those that it marks, in MAX_WORDS. */
static void degree_product_vartime(word *product, const prime *prime, degree_range range,
                                   const bool *selected);

/* The trace of t(P, Q)^(2(p - 1)), for the Tate pairing t of an odd `order`, which has the modulus's length.
 * False if that order does not kill P, or the points are not on opposite sides. `trace` is no input. */
static bool pairing_trace_vartime(field *f, element trace, const public_curve *c, element xp, element xq,
                                  const word *order);
/* Sets divides[k] for each degree of the range that divides the order of the element of norm 1 with this
 * trace. Overwrites the trace. */
static void order_factors_vartime(field *f, bool *divides, element trace, degree_range range);

#endif
