/* Between four elements and limbs of `bits` bits in four lanes, and carries between columns. */

/* Sets every lane of %ymm15 to 2^bits - 1. */
.macro limb_mask bits
    vpcmpeqd %ymm15, %ymm15, %ymm15
    vpsrlq $(64-\bits), %ymm15, %ymm15
.endm

.macro load_pointers array
    mov \array, %r8
    mov 8+\array, %r9
    mov 16+\array, %r10
    mov 24+\array, %r11
.endm

/* Words `index` and `index + 1` of the four elements, into %ymm0 and %ymm1. */
.macro gather_words index
    vmovdqu 8*\index(%r8), %xmm2
    vmovdqu 8*\index(%r9), %xmm3
    vinserti128 $(1), 8*\index(%r10), %ymm2, %ymm2
    vinserti128 $(1), 8*\index(%r11), %ymm3, %ymm3
    vpunpcklqdq %ymm3, %ymm2, %ymm0
    vpunpckhqdq %ymm3, %ymm2, %ymm1
.endm

/* The inverse of gather_words. */
.macro scatter_words index
    vpunpcklqdq %ymm1, %ymm0, %ymm2
    vpunpckhqdq %ymm1, %ymm0, %ymm3
    vmovdqu %xmm2, 8*\index(%r8)
    vmovdqu %xmm3, 8*\index(%r9)
    vextracti128 $(1), %ymm2, 8*\index(%r10)
    vextracti128 $(1), %ymm3, 8*\index(%r11)
.endm

/* Stores limb .Llimb in the row of the point that is this limb alone, and moves on to the next. The point has the
 * digit 2 for each level at which the limb is odd. */
.macro store_limb limb, levels, blocks, rows
  .set .Lpoint, 0
  .set .Lblock, .Llimb
  .rept \levels
    .set .Lpoint, 3 * .Lpoint + 2 * (.Lblock & 1)
    .set .Lblock, .Lblock / 2
  .endr
  .if .Lblock < \blocks
    vmovdqa \limb, 32*(.Lpoint*\blocks+.Lblock)+\rows
  .endif
  .set .Llimb, .Llimb + 1
.endm

/* Stores the limbs that end in `word`, and leaves the start of the next in %ymm4. Limb .Llimb starts at bit .Lbit
 * of this word; if that is negative, its first bits are in %ymm4. */
.macro unpack_word word, bits, out:vararg
  .rept 64 / \bits + 1
    .if (.Lbit + \bits) <= 64
      .if .Lbit < 0
        vpsllq $(-.Lbit), \word, %ymm5
        vpor %ymm4, %ymm5, %ymm5
      .else
        vpsrlq $(.Lbit), \word, %ymm5
      .endif
      vpand %ymm15, %ymm5, %ymm5
      store_limb %ymm5, \out
      .set .Lbit, .Lbit + \bits
    .endif
  .endr
    vpsrlq $(.Lbit), \word, %ymm4
  .set .Lbit, .Lbit - 64
.endm

/* Cuts 2^shift times each element that `pointers` names into `blocks` blocks of 2^levels limbs. */
.macro unpack words, bits, shift, levels, blocks, rows, pointers
    load_pointers \pointers
    limb_mask \bits
    vpxor %xmm4, %xmm4, %xmm4
  .set .Llimb, 0
  .rept \shift / \bits
    store_limb %ymm4, \levels, \blocks, \rows
  .endr
  .set .Lbit, .Llimb * \bits - \shift
  .set .Lword, 0
  .rept \words / 2
    gather_words .Lword
    unpack_word %ymm0, \bits, \levels, \blocks, \rows
    unpack_word %ymm1, \bits, \levels, \blocks, \rows
    .set .Lword, .Lword + 2
  .endr
    store_limb %ymm4, \levels, \blocks, \rows
    vpxor %xmm4, %xmm4, %xmm4
  .rept 1 << \levels
    store_limb %ymm4, \levels, \blocks, \rows
  .endr
.endm

/* A chain of carries, in %ymm14. */
.macro begin_carry
    vpxor %xmm14, %xmm14, %xmm14
.endm

.macro carry_limb bits, limb, column
    vpaddq \column, %ymm14, \limb
    vpsrlq $(\bits), \limb, %ymm14
    vpand %ymm15, \limb, \limb
.endm

.macro end_carry column
    vpaddq \column, %ymm14, %ymm14
    vmovdqa %ymm14, \column
.endm

/* Carries `count` columns into as many limbs at `out`. The next column takes what is left. */
.macro carry bits, count, out, columns
    limb_mask \bits
    begin_carry
  .set .Llimb, 0
  .rept \count
    carry_limb \bits, %ymm0, 32*.Llimb+\columns
    vmovdqa %ymm0, 32*.Llimb+\out
    .set .Llimb, .Llimb + 1
  .endr
    end_carry 32*\count+\columns
.endm

/* Fills `word` from the next columns. Column .Llimb starts at bit .Lbit of this word; the bits below that
 * are the end of the limb in %ymm4. */
.macro pack_word word, bits, columns
    vpsrlq $(\bits-.Lbit), %ymm4, \word
  .rept 64 / \bits + 1
    .if .Lbit < 64
      carry_limb \bits, %ymm4, 32*.Llimb+\columns
      vpsllq $(.Lbit), %ymm4, %ymm5
      vpor %ymm5, \word, \word
      .set .Llimb, .Llimb + 1
      .set .Lbit, .Lbit + \bits
    .endif
  .endr
  .set .Lbit, .Lbit - 64
.endm

/* Carries the columns in full, into the elements that `pointers` names. */
.macro pack words, bits, pointers, columns
    load_pointers \pointers
    limb_mask \bits
    vpxor %xmm4, %xmm4, %xmm4
    begin_carry
  .set .Llimb, 0
  .set .Lbit, 0
  .set .Lword, 0
  .rept \words / 2
    pack_word %ymm0, \bits, \columns
    pack_word %ymm1, \bits, \columns
    scatter_words .Lword
    .set .Lword, .Lword + 2
  .endr
.endm

/* out = Montgomery's quotient digit for `column`. */
.macro quotient_digit bits, out, column, minus_inverse
    limb_mask \bits
    vmovdqa \column, %ymm0
    vpmuludq \minus_inverse, %ymm0, %ymm0
    vpand %ymm15, %ymm0, %ymm0
    vmovdqa %ymm0, \out
.endm

/* Constant limbs, the same in every lane. */
.macro broadcast limbs:vararg
  .irp limb, \limbs
    .quad \limb, \limb, \limb, \limb
  .endr
.endm
