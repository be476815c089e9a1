/* The AVX2 back end's operations, around the generated assembly.
 *
 * Its elements are those of the MULX back end, and are cut into limbs only inside a call. So sums are two
 * carry chains, and a call with too few jobs to pay for four lanes goes to MULX. It needs AVX2, BMI2 and ADX.
 */
#ifndef CSIDH_FIELD_AVX2_OPERATIONS_H
#define CSIDH_FIELD_AVX2_OPERATIONS_H

#include "field/mulx/operations.h"

#define LANES 4

/* The kernels keep their sum of products in the scratch, from one call to the next. */
typedef struct avx2_kernels {
    void (*product)(word *scratch, const word *const a[LANES], const word *const b[LANES]);
    void (*add_product)(word *scratch, const word *const a[LANES], const word *const b[LANES]);
    void (*square)(word *scratch, const word *const a[LANES]);
    void (*carry)(word *scratch);
    void (*reduce)(word *scratch, word *const out[LANES]);
    const word *zero;
    size_t kernel_scratch_words;
    size_t fewest_jobs; /* that are faster in lanes than one by one */
    size_t most_terms;  /* that can be added up between two carries */
    const backend *scalar;
} avx2_kernels;

static void avx2_products(const avx2_kernels *kernels, const backend_context *context,
                          const product_job *jobs, size_t count, int squares) {
    if (count < kernels->fewest_jobs) {
        (squares ? kernels->scalar->square : kernels->scalar->multiply)(context, jobs, count);
        return;
    }
    word *out[LANES];
    const word *a[LANES], *b[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        /* A spare lane repeats the first job, and stores the same result again. */
        const product_job *job = &jobs[lane < count ? lane : 0];
        out[lane] = job->out;
        a[lane] = job->a;
        b[lane] = job->b;
    }
    if (squares)
        kernels->square(context->scratch, a);
    else
        kernels->product(context->scratch, a, b);
    kernels->reduce(context->scratch, out);
}

/* Gives each spare lane to the job whose lanes have the most terms, and returns the most that a lane then
 * has. */
static size_t share_lanes(size_t lanes_of[LANES], const dot_job *jobs, size_t count) {
    for (size_t i = 0; i < count; i++)
        lanes_of[i] = 1;
    for (size_t used = count;; used++) {
        size_t busiest = 0;
        for (size_t i = 1; i < count; i++)
            if (jobs[i].terms * lanes_of[busiest] > jobs[busiest].terms * lanes_of[i])
                busiest = i;
        if (used == LANES)
            return (jobs[busiest].terms + lanes_of[busiest] - 1) / lanes_of[busiest];
        lanes_of[busiest]++;
    }
}

/* Leaves in `out` each lane's share of its job: `rounds` consecutive terms, or as many as are left. */
static void dot_in_lanes(const avx2_kernels *kernels, word *scratch, word *const out[LANES],
                         const dot_job *const job_of[LANES], const size_t first_term[LANES], size_t rounds) {
    for (size_t round = 0; round < rounds; round++) {
        const word *a[LANES], *b[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            const dot_job *job = job_of[lane];
            size_t term = first_term[lane] + round;
            a[lane] = term < job->terms ? job->a + (ptrdiff_t)term * job->a_step : kernels->zero;
            b[lane] = term < job->terms ? job->b + (ptrdiff_t)term * job->b_step : kernels->zero;
        }
        if (round > 0 && round % kernels->most_terms == 0)
            kernels->carry(scratch);
        (round ? kernels->add_product : kernels->product)(scratch, a, b);
    }
    kernels->reduce(scratch, out);
}

static void avx2_dot(const avx2_kernels *kernels, const backend_context *context, const dot_job *jobs,
                     size_t count) {
    size_t lanes_of[LANES], terms = 0;
    size_t rounds = share_lanes(lanes_of, jobs, count);
    for (size_t i = 0; i < count; i++)
        terms += jobs[i].terms;
    /* A reduction costs about as much as a product, in lanes and out of them. */
    if (terms + count < kernels->fewest_jobs * (rounds + 1)) {
        kernels->scalar->dot(context, jobs, count);
        return;
    }

    const dot_job *job_of[LANES];
    size_t first_term[LANES];
    word *out[LANES];
    word *partial_sums = context->scratch + kernels->kernel_scratch_words;
    for (size_t i = 0, lane = 0; i < count; i++) {
        for (size_t share = 0; share < lanes_of[i]; share++, lane++) {
            job_of[lane] = &jobs[i];
            first_term[lane] = share * rounds;
            out[lane] = share ? partial_sums + (lane - 1) * kernels->scalar->element_words : jobs[i].out;
        }
    }
    dot_in_lanes(kernels, context->scratch, out, job_of, first_term, rounds);
    for (size_t lane = 1; lane < LANES; lane++)
        if (first_term[lane])
            kernels->scalar->add(context, job_of[lane]->out, job_of[lane]->out, out[lane]);
}

#define AVX2_BACKEND(name, mulx, WORDS, KERNEL_SCRATCH_WORDS, FEWEST_JOBS, MOST_TERMS)                       \
    MULX_DECLARE(mulx)                                                                                       \
    extern const backend mulx;                                                                               \
    void name##_product(word *, const word *const[LANES], const word *const[LANES]);                         \
    void name##_add_product(word *, const word *const[LANES], const word *const[LANES]);                     \
    void name##_square(word *, const word *const[LANES]);                                                    \
    void name##_carry(word *);                                                                               \
    void name##_reduce(word *, word *const[LANES]);                                                          \
    static const word name##_zero[WORDS] = {0};                                                              \
    static const avx2_kernels name##_kernels = {                                                             \
        name##_product, name##_add_product,   name##_square, name##_carry, name##_reduce,                    \
        name##_zero,    KERNEL_SCRATCH_WORDS, FEWEST_JOBS,   MOST_TERMS,   &mulx};                           \
    static void name##_multiply_jobs(const backend_context *context, const product_job *jobs,                \
                                     size_t count) {                                                         \
        avx2_products(&name##_kernels, context, jobs, count, 0);                                             \
    }                                                                                                        \
    static void name##_square_jobs(const backend_context *context, const product_job *jobs, size_t count) {  \
        avx2_products(&name##_kernels, context, jobs, count, 1);                                             \
    }                                                                                                        \
    static void name##_dot_jobs(const backend_context *context, const dot_job *jobs, size_t count) {         \
        avx2_dot(&name##_kernels, context, jobs, count);                                                     \
    }                                                                                                        \
    const backend name = {.element_words = WORDS,                                                            \
                          .scratch_words = KERNEL_SCRATCH_WORDS + (LANES - 1) * WORDS,                       \
                          .jobs = LANES,                                                                     \
                          .lanes = LANES,                                                                    \
                          .multiply = name##_multiply_jobs,                                                  \
                          .square = name##_square_jobs,                                                      \
                          .dot = name##_dot_jobs,                                                            \
                          MULX_ELEMENT_OPERATIONS(mulx)}

#endif
