/* Secret keys: their formats, their bounds, and sampling them uniformly. docs/csidh.md defines the first two.
 *
 * A key is expanded from the stream SHAKE256("csidh secret key" || the set's id as one byte || 32 bytes of
 * seed). A *word* is its next 8 bytes, little-endian. dCSIDH copies its key from the stream, and clears the
 * spare bits. The other schemes do this for each band whose bound is above 0:
 *
 *   1. List the band's allowed vectors of exponents in lexicographic order, where 0 < 1 < -1 < 2 < -2 and so
 *      on. dCTIDH lists only the vectors of 0 and 1.
 *   2. Draw words, and cut each to the bit length of the list's size, until one is below that size. Take the
 *      vector at that index.
 *   3. Under dCTIDH, draw a word for each degree of the band, and negate the exponent if the word is odd.
 *
 * Keys, exponents and entropy are secret. The caller wipes the stack. */
#ifndef CSIDH_ACTION_SECRET_KEY_H
#define CSIDH_ACTION_SECRET_KEY_H

#include "field/field.h"
#include "support/shake256.h"

/* One for each degree of the prime, in two's complement. */
typedef struct exponents {
    uint8_t of[MAX_DEGREES];
} exponents;

static inline word is_negative(uint8_t exponent) {
    return exponent >> 7;
}

static inline word magnitude(uint8_t exponent) {
    return select_word(is_negative(exponent), 256 - (word)exponent, exponent);
}

/* Takes any bytes of the set's length. The result, whether they lie in the key space, is public. */
static bool read_exponents(const csidh_set *set, exponents *out, const uint8_t *secret_key);

/* `entropy` has CSIDH_SEED_BYTES. */
static void sample_secret_key(const csidh_set *set, uint8_t *secret_key, const uint8_t *entropy);

/* `limit` is public, and lies from 1 to below 2^63. */
static word uniform_below(shake256 *stream, word limit);

#endif
