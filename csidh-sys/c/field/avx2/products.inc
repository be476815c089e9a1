/* Polynomial products in four lanes. A limb or a column is one vector, with a 64-bit lane for each job.
 *
 * Nothing here carries. Columns may wrap modulo 2^64 inside Karatsuba, since the generator proves that the true
 * columns fit. A product of m and n limbs has m + n columns, the last of them zero.
 *
 * A strip multiplies a `factor` of up to 14 limbs by a `multiplier` of any length, a row for each limb of the
 * multiplier. Its width - 1 unfinished columns are a window from %ymm0 up, which each row moves down a register as
 * it adds. The factor's first limbs are held from %ymm13 down, as far as there is room. */

/* A loop over `count` vectors, at (%r8,%rax), (%r9,%rax) and (%r10,%rax). */
.macro for_each count, first, second, third
    lea 32*\count+\first, %r8
  .ifnb \second
    lea 32*\count+\second, %r9
  .endif
  .ifnb \third
    lea 32*\count+\third, %r10
  .endif
    mov $-32*\count, %rax
1:
.endm

.macro next step=32
    add $\step, %rax
    jnz 1b
.endm

/* Calls a routine that loops over `blocks` blocks of limbs, from its label 1 to next_block. */
.macro invoke_on blocks, arguments:vararg
    mov $(\blocks), %eax
    invoke \arguments
.endm

.macro next_block out_step, a_step
    add $(32*\out_step), %rdi
    add $(32*\a_step), %rsi
    dec %eax
    jnz 1b
.endm

/* A loop over the rows of `count` points, at %rdi, %rsi and %rcx. It does not restore those. */
.macro for_each_point count, out, a, b
    push %rbx
    mov $(\count), %ebx
    lea \b, %rcx
    lea \a, %rsi
    lea \out, %rdi
2:
.endm

.macro next_point out_step, a_step, b_step
    add $(32*\out_step), %rdi
    add $(32*\a_step), %rsi
    add $(32*\b_step), %rcx
    dec %ebx
    jnz 2b
    pop %rbx
.endm

/* Starts a strip. Its factor stays at (%r11). */
.macro hold width, factor
    lea \factor, %r11
  .set .Lheld, 0
  .irp register, %ymm13, %ymm12, %ymm11, %ymm10, %ymm9, %ymm8, %ymm7
    .if (.Lheld < \width) && ((.Lheld + \width) < 15)
      vmovdqa 32*.Lheld(%r11), \register
      .set .Lheld, .Lheld + 1
    .endif
  .endr
.endm

.macro multiply_limb i, held, out
  .if \i < .Lheld
    vpmuludq \held, %ymm14, \out
  .else
    vpmuludq 32*\i(%r11), %ymm14, \out
  .endif
.endm

/* below = here + factor[i] * %ymm14, where only the window's first `live` registers hold anything. */
.macro column i, width, live, diagonal, below, here, held
  .if \i < \width
    .if \diagonal && ((\i + 1) == \width)
      vmovdqa 32*\i(%r11), \below
      vpmuludq \below, \below, \below
    .elseif \i < \live
      multiply_limb \i, \held, %ymm15
      vpaddq %ymm15, \here, \below
    .else
      multiply_limb \i, \held, \below
    .endif
  .endif
.endm

/* One row, from the multiplier's limb in %ymm14. It finishes the column `out`, or with `add` adds to it. */
.macro row width, live, diagonal, add, out:vararg
    column 0, \width, \live, \diagonal, %ymm15, %ymm0, %ymm13
  .if \add
    vpaddq \out, %ymm15, %ymm15
  .endif
    vmovdqa %ymm15, \out
    column 1, \width, \live, \diagonal, %ymm0, %ymm1, %ymm12
    column 2, \width, \live, \diagonal, %ymm1, %ymm2, %ymm11
    column 3, \width, \live, \diagonal, %ymm2, %ymm3, %ymm10
    column 4, \width, \live, \diagonal, %ymm3, %ymm4, %ymm9
    column 5, \width, \live, \diagonal, %ymm4, %ymm5, %ymm8
    column 6, \width, \live, \diagonal, %ymm5, %ymm6, %ymm7
    column 7, \width, \live, \diagonal, %ymm6, %ymm7
    column 8, \width, \live, \diagonal, %ymm7, %ymm8
    column 9, \width, \live, \diagonal, %ymm8, %ymm9
    column 10, \width, \live, \diagonal, %ymm9, %ymm10
    column 11, \width, \live, \diagonal, %ymm10, %ymm11
    column 12, \width, \live, \diagonal, %ymm11, %ymm12
    column 13, \width, \live, \diagonal, %ymm12
.endm

/* Rows on a full window. A square's rows count twice. Up to 100 products are unrolled. */
.macro rows count, width, multiplier, out, add, twice
  .if (\count * \width) <= 100
    .set .Li, 0
    .rept \count
      vmovdqa 32*.Li+\multiplier, %ymm14
      .if \twice
        vpaddq %ymm14, %ymm14, %ymm14
      .endif
      row \width, (\width-1), 0, \add, 32*.Li+\out
      .set .Li, .Li + 1
    .endr
  .else
    for_each \count, \multiplier, \out
    vmovdqa (%r8,%rax), %ymm14
    .if \twice
      vpaddq %ymm14, %ymm14, %ymm14
    .endif
    row \width, (\width-1), 0, \add, (%r9,%rax)
    next
  .endif
.endm

/* Ends a strip: stores the window and the zero column, or with `add` adds the window to what is there. */
.macro flush width, out, add
  .set .Lj, 0
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    .if (.Lj + 1) < \width
      .if \add
        vpaddq 32*.Lj+\out, %ymm\number, %ymm\number
      .endif
      vmovdqa %ymm\number, 32*.Lj+\out
    .endif
    .set .Lj, .Lj + 1
  .endr
  .if \add == 0
    clear 1, 32*\width-32+\out
  .endif
.endm

/* out = factor * multiplier. `add_low` adds to the first `count` columns, and `add_high` to the others. */
.macro strip width, count, out, factor, multiplier, add_low, add_high
    hold \width, \factor
    vmovdqa \multiplier, %ymm14
    row \width, 0, 0, \add_low, \out
    rows (\count-1), \width, 32+\multiplier, 32+\out, \add_low, 0
    flush \width, 32*\count+\out, \add_high
.endm

/* The terms of the square of a[0..count) that have one of the first `width` limbs in them. */
.macro square_strip width, count, out, a, add_low
    hold \width, \a
  .set .Lrow, 0
  .rept \width
    .if .Lrow
      vmovdqa 32*.Lrow+\a, %ymm14
      vpaddq %ymm14, %ymm14, %ymm14
    .endif
    row (.Lrow+1), (.Lrow-1), 1, \add_low, 32*.Lrow+\out
    .set .Lrow, .Lrow + 1
  .endr
    rows (\count-\width), \width, 32*\width+\a, 32*\width+\out, \add_low, 1
    flush \width, 32*\count+\out, 0
.endm

.macro clear count, out
    vpxor %xmm15, %xmm15, %xmm15
  .set .Lj, 0
  .rept \count
    vmovdqa %ymm15, 32*.Lj+\out
    .set .Lj, .Lj + 1
  .endr
.endm

/* out = a + b, where b may be a few vectors shorter. */
.macro sum count, out, a, b, b_count
    for_each \b_count, \out, \a, \b
    vmovdqa (%r9,%rax), %ymm0
    vpaddq (%r10,%rax), %ymm0, %ymm0
    vmovdqa %ymm0, (%r8,%rax)
    next
  .if \count > \b_count
    for_each (\count-\b_count), 32*\b_count+\out, 32*\b_count+\a
    vmovdqa (%r9,%rax), %ymm0
    vmovdqa %ymm0, (%r8,%rax)
    next
  .endif
.endm

/* Karatsuba's last step, on `count` columns of each quarter of `out`. That holds the low product and the high one,
 * and gains middle - low - high, one quarter up. The inner quarters' difference serves both of them. `top` says
 * whether the last quarter reaches these columns. */
.macro interpolate count, quarter, out, middle, top
    for_each \count, \out, \middle
    vmovdqa 32*\quarter(%r8,%rax), %ymm0
    vmovdqa (%r9,%rax), %ymm1
    vmovdqa 32*\quarter(%r9,%rax), %ymm2
    vpsubq 64*\quarter(%r8,%rax), %ymm0, %ymm0
    vpsubq (%r8,%rax), %ymm1, %ymm1
  .if \top
    vpsubq 96*\quarter(%r8,%rax), %ymm2, %ymm2
  .endif
    vpaddq %ymm0, %ymm1, %ymm1
    vpsubq %ymm0, %ymm2, %ymm2
    vmovdqa %ymm1, 32*\quarter(%r8,%rax)
    vmovdqa %ymm2, 64*\quarter(%r8,%rax)
    next
.endm
