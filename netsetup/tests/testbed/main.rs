//! Real namespaces. These tests need Linux, iproute2, and root or user namespaces, and fail without them.

#[cfg(not(target_os = "linux"))]
fn main() {
    assert!(matches!(
        netsetup::Sandbox::enter(),
        Err(netsetup::Error::UnsupportedSystem)
    ));
    println!("NOT RUN: the testbed needs Linux");
}

#[cfg(target_os = "linux")]
fn main() {
    // `cargo test` hands libtest's flags to this program too. These two ask for no ordinary test.
    if !std::env::args().any(|argument| argument == "--ignored" || argument == "--list") {
        linux::main();
    }
}

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod tcpdump;
