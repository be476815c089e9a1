//! The only way from a secret to a branch.
//!
//! The test of constant time marks secrets as undefined for valgrind, which then reports each branch or address that
//! depends on one. The request below does nothing outside valgrind, so the test runs on the very code that ships.

use subtle::Choice;

/// Makes one bit public.
pub(crate) fn declassify(choice: Choice) -> bool {
    let mut bit = [choice.unwrap_u8()];
    set_public(&mut bit, true);
    bit == [1]
}

/// Tells valgrind whether `bytes` are public. Returns whether it was listening.
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
#[allow(unsafe_code)]
pub fn set_public(bytes: &mut [u8], public: bool) -> bool {
    const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
    const MAKE_MEM_DEFINED: usize = 0x4d43_0002;
    let code = if public {
        MAKE_MEM_DEFINED
    } else {
        MAKE_MEM_UNDEFINED
    };
    let request = [
        code,
        bytes.as_mut_ptr().expose_provenance(),
        bytes.len(),
        0,
        0,
        0,
    ];
    let mut answer = 0_usize;
    // SAFETY: the rotations add up to two full turns, and the exchange is of a register with itself.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &request, inout("rdx") answer, options(nostack),
        );
    }
    answer != 0
}

/// Does nothing, since the test runs only on x86-64.
#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
pub fn set_public(_: &mut [u8], _: bool) -> bool {
    false
}
