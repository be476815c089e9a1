/* Counts, on tiny primes, what the argument of action/seedless.md bounds.
 *
 *   seedless verdicts SET EXPONENT...   for each A of the right shape: A, then how many u pass the test of
 * the first kernel, and how many x pass that of the hashed points seedless lacks SET EXPONENT...      on the
 * key's own curve: how many u give each pattern of lacking kernels seedless traces SET EXPONENT...     the
 * multiplications of each of many seeded derivations
 *   seedless ladders SET EXPONENT...    over every A, x and degree: how often the ladder and a chain agree,
 * and how often not */
#include <stdio.h>

#include "library.c"

#define TRACES 2000

static const csidh_set *set;
static uint8_t secret_key[MAX_DEGREES], own_key[MAX_PUBLIC_KEY_BYTES], randomness[CSIDH_SEED_BYTES];
static field f;
static action a;

static void set_curve(const uint8_t *public_key) {
    field_decode(&f, a.coefficient, public_key);
    curve_from_coefficient(&f, &a.e, a.coefficient);
}

/* u and -u give the same points. */
static word inputs_like(word u) {
    return u == 0 ? 1 : 2;
}

static void begin_stripped(round_state *r, word u) {
    element input = field_allocate(&f, 1);
    field_load(&f, input, 0, (word[MAX_WORDS]){u});
    round_begin(r, &a, input);
    dctidh_strip(r);
}

static void count_verdicts(word p) {
    for (word value = 0; value < p; value++) {
        uint8_t key[MAX_PUBLIC_KEY_BYTES];
        size_t mark = field_mark(&f), kernels = 0, points = 0;
        field_load(&f, a.coefficient, 0, (word[MAX_WORDS]){value});
        field_encode(&f, key, a.coefficient, 0);
        bool has_shape = check_shape_vartime(&f, set, key) == CSIDH_OK;
        set_curve(key);
        for (word u = 0; u < p && has_shape; u++) {
            field_release(&f, mark);
            element x = field_allocate(&f, 1);
            field_load(&f, x, 0, (word[MAX_WORDS]){u});
            points += p_plus_one_kills_vartime(&f, &(public_curve){a.e, a.coefficient}, x);
            if (u <= p / 2) {
                round_state r;
                begin_stripped(&r, u);
                kernels += inputs_like(u) * first_kernel_passes(&a, round_next_turn(&r));
            }
        }
        field_release(&f, mark);
        if (has_shape)
            printf("%zu %zu %zu\n", (size_t)value, kernels, points);
    }
}

/* Takes each step that has its kernel and skips the others, so the later kernels have been through both. */
static void count_lacks(word p) {
    size_t patterns[1 << 4] = {0}, mark = field_mark(&f);
    for (word u = 0; u <= p / 2; u++) {
        round_state r;
        size_t pattern = 0;
        set_curve(own_key);
        begin_stripped(&r, u);
        while (round_goes_on(&r)) {
            turn t = round_next_turn(&r);
            word lacking = point_is_infinity(&f, t.kernel);
            pattern |= lacking << t.slot;
            (lacking ? round_skip_step : round_take_step)(&r, t);
        }
        patterns[pattern] += inputs_like(u);
        field_release(&f, mark);
    }
    for (size_t pattern = 0; pattern < (size_t)1 << set->slot_count; pattern++)
        printf("%zu\n", patterns[pattern]);
}

/* The action alone: on these primes a derivation would first test the curve with many hashed points. */
static void print_traces(void) {
    for (size_t run = 0; run < TRACES; run++) {
        csidh_counts counts = {0};
        uint8_t result[MAX_PUBLIC_KEY_BYTES];
        memcpy(randomness, &run, sizeof run);
        if (act(&(action_request){set, secret_key, 1, own_key, randomness, NULL}, result, sizeof result,
                &(csidh_options){.counts = &counts}) != CSIDH_OK)
            exit(1);
        printf("%zu\n", (size_t)counts.multiplications);
    }
}

static bool are_one_point(point p, point q) {
    size_t mark = field_mark(&f);
    element left = field_allocate(&f, 1), right = field_allocate(&f, 1);
    field_multiply(&f, left, p.x, q.z);
    field_multiply(&f, right, p.z, q.x);
    bool same = field_are_equal(&f, left, right) && !(field_is_zero(&f, p.x) && field_is_zero(&f, p.z));
    field_release(&f, mark);
    return same;
}

static void compare_ladders(word p) {
    size_t same = 0, different = 0, degrees = set->prime->degree_count;
    point start = point_allocate(&f), by_chain = point_allocate(&f), by_ladder = point_allocate(&f);
    for (word value = 3; value < p - 2; value++) {
        field_load(&f, a.coefficient, 0, (word[MAX_WORDS]){value});
        curve_from_coefficient(&f, &a.e, a.coefficient);
        for (word input = 0; input < (p + 1) * degrees; input++) {
            hidden_degree d = {.window = {0, (uint16_t)degrees}, .index = {input % degrees}};
            field_load(&f, start.x, 0, (word[MAX_WORDS]){input / degrees % p});
            point_from_x(&f, start, start.x);
            if (input / degrees == p)
                point_at_infinity(&f, start);
            point_copy(&f, by_chain, start);
            point_copy(&f, by_ladder, start);
            points_multiply_by_chain(&f, &a.e, &by_chain, 1, &d);
            point_multiply_by_ladder(&f, &a.e, by_ladder, &d);
            ++*(are_one_point(by_ladder, by_chain) ? &same : &different);
        }
    }
    printf("%zu %zu\n", same, different);
}

int main(int count, char **arguments) {
    set = count > 3 ? csidh_set_named(arguments[2]) : NULL;
    for (int i = 3; i < count; i++)
        secret_key[i - 3] = (uint8_t)atoi(arguments[i]);
    if (!set || set->slot_count > 4 || set->prime->modulus.words > 1 ||
        csidh_public_keys(set, own_key, secret_key, 1, randomness, NULL) != CSIDH_OK ||
        field_open(&f, set->prime, 1, NULL) != CSIDH_OK) {
        fprintf(stderr, "usage: seedless verdicts|lacks|traces|ladders TINY-DCTIDH-SET EXPONENT...\n");
        return 2;
    }
    a = (action){.f = &f, .set = set, .e = curve_allocate(&f)};
    a.coefficient = field_allocate(&f, 1);
    read_exponents(set, a.keys, secret_key);
    dctidh_plan(&a);

    if (strcmp(arguments[1], "verdicts") == 0)
        count_verdicts(set->prime->modulus.p[0]);
    else if (strcmp(arguments[1], "lacks") == 0)
        count_lacks(set->prime->modulus.p[0]);
    else if (strcmp(arguments[1], "ladders") == 0)
        compare_ladders(set->prime->modulus.p[0]);
    else
        print_traces();
    return field_close(&f) != CSIDH_OK;
}
