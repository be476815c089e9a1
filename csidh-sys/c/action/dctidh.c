/* dCTIDH (Campos, Hellenbrand, Meyer and Reijnders, ePrint 2025/107): CTIDH's bands, with all the steps of
 * a band in one round. The j-th step of a band takes its j-th degree with a nonzero exponent. The paper
 * calls a band a batch.
 *
 * The paper starts from two points that have every degree, which a point seed names. That is
 * dctidh_act_on_point_seed. But checking a peer's point seed costs more than it saves, so dctidh_act takes
 * random points, and repeats the few steps that they fail. action/seedless.md shows that this also validates
 * the curve, and hides the key. */
#include "action/round.h"

static void dctidh_plan_band(const action *a, step *steps, const slot *slots, const band *b) {
    for (size_t j = 0; j < b->bound; j++)
        steps[j] = (step){.runs = true, .degree.window = slots[j].window};
    for (size_t i = 0; i < a->f->width; i++) {
        word seen = 0;
        for (size_t k = b->degrees.first; k < b->degrees.end; k++) {
            word chosen = is_nonzero(a->keys[i].of[k]);
            for (size_t j = 0; j < b->bound; j++) {
                word here = chosen & is_equal(seen, j);
                steps[j].degree.index[i] |= mask_of(here) & k;
                steps[j].on_twist |= (here & is_negative(a->keys[i].of[k])) << i;
            }
            seen += chosen;
        }
    }
    for (size_t j = 0; j < b->bound; j++)
        steps[j].on_twist = SIMULATE_DECISION(steps[j].on_twist);
}

static void dctidh_plan(action *a) {
    const csidh_set *set = a->set;
    REQUIRE(set->info.scheme == CSIDH_SCHEME_DCTIDH);
    for (size_t b = 0, slot = 0; b < set->band_count; slot += set->bands[b++].bound)
        dctidh_plan_band(a, a->steps + slot, set->slots + slot, &set->bands[b]);
}

static void dctidh_strip(round_state *r) {
    round_clear_two_power(r);
    round_strip_unused(r, r->a->f->prime->degree_count);
    round_separate_sides(r);
}

/* The first kernel is a random point times all of p + 1 but the step's degree. So that degree kills it on a
 * supersingular curve, and on an ordinary one all but never. */
static bool first_kernel_passes(action *a, turn t) {
    word passes =
        is_equal(~point_is_killed_by(a->f, &a->e, t.kernel, &t.step->degree) & all_instances(a->f), 0);
    DECLASSIFY(&passes, sizeof passes, "it says whether the peer's curve is supersingular, whatever the key");
    return passes;
}

/* The instances keep in step, so all repeat a step that fails for one. */
static bool step_succeeds(action *a, turn t) {
    const hidden_degree *d = &t.step->degree;
    word smallest = a->f->prime->degrees[d->window.first].ell, succeeds = 1;
    choice lacking = point_is_infinity(a->f, t.kernel);
    for (size_t i = 0; i < a->f->width; i++)
        succeeds &= toss_coin(&a->stream, smallest, hidden_ell(a->f, d, i), 0) & ~choice_bit(lacking, i);
    DECLASSIFY(&succeeds, sizeof succeeds, "the coin makes its probability independent of the key");
    return succeeds;
}

static void dctidh_act(action *a) {
    field *f = a->f;
    REQUIRE(!f->options.fault_checks);
    dctidh_plan(a);
    element u = field_allocate(f, 1);
    size_t steps_left = a->set->slot_count;
    bool curve_is_valid = false;

    for (size_t rounds = 0; steps_left > 0 && !field_stopped(f); rounds++) {
        if (rounds == MAX_ROUNDS)
            field_fail(f, CSIDH_FAULT_DETECTED);
        round_state r;
        random_element(f, u, &a->stream);
        round_begin(&r, a, u);
        dctidh_strip(&r);
        while (round_goes_on(&r)) {
            turn t = round_next_turn(&r);
            /* This comes before any isogeny, and before any coin: on an ordinary curve only coins would fail,
             * and their rate would show the degree. */
            curve_is_valid = curve_is_valid || first_kernel_passes(a, t);
            if (!curve_is_valid) {
                field_fail(f, CSIDH_NOT_SUPERSINGULAR);
            } else if (step_succeeds(a, t)) {
                round_take_step(&r, t);
                t.step->runs = false;
                steps_left--;
            } else {
                round_skip_step(&r, t);
            }
        }
        round_end(&r);
    }
}

/* A random factor in (X : Z) keeps the values that follow from being a function of the key alone. */
static void randomise_coordinates(action *a, point p) {
    size_t mark = field_mark(a->f);
    element factor = field_allocate(a->f, 1);
    random_element(a->f, factor, &a->stream);
    /* The sum is still below p, and is not 0. */
    field_add(a->f, factor, factor, a->f->one);
    field_multiply(a->f, p.x, p.x, factor);
    field_multiply(a->f, p.z, p.z, factor);
    point_finish(a->f, p);
    field_release(a->f, mark);
}

static void dctidh_act_on_point_seed(action *a, element point_seed) {
    dctidh_plan(a);
    round_state r;
    round_begin(&r, a, point_seed);
    for (size_t i = 0; i < r.rider_count; i++)
        randomise_coordinates(a, r.riders[i]);
    dctidh_strip(&r);
    round_take_all_steps(&r);
    round_end(&r);
}
