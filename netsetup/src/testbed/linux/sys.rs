//! The system calls for which neither rustix nor nix has a safe wrapper. All of this crate's `unsafe` is here.

use std::num::NonZeroU64;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, mem, ptr};

use libc::c_int;
use rustix::net::{AddressFamily, SocketFlags, SocketType, netdevice, socket_with};
use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

use super::stamps;

pub(super) fn kill_with_spawning_thread(command: &mut Command) {
    let parent = getpid();
    let arm = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // The parent may have died before the signal was armed.
        if getppid() == Some(parent) {
            Ok(())
        } else {
            Err(io::ErrorKind::BrokenPipe.into())
        }
    };
    // SAFETY: between fork and exec, `arm` makes two system calls and neither allocates nor locks.
    unsafe { command.pre_exec(arm) };
}

/// Asks the scheduler to run this thread as soon as it wakes, and tells whether it became a real-time thread.
pub(super) fn prefer_this_thread() -> bool {
    let _ = rustix::thread::set_current_timer_slack(NonZeroU64::new(1));
    // SAFETY: the structure holds only integers.
    let mut attributes: libc::sched_attr = unsafe { mem::zeroed() };
    attributes.size = size_of::<libc::sched_attr>() as u32;
    let real_time = libc::sched_attr {
        sched_policy: libc::SCHED_FIFO as u32,
        sched_priority: 1,
        ..attributes
    };
    // Needs no privilege. Since Linux 6.12, a thread with a shorter time slice preempts the others.
    let short_slice = libc::sched_attr {
        sched_nice: rustix::process::getpriority_process(None).unwrap_or(0),
        sched_runtime: 100_000,
        ..attributes
    };
    // SAFETY: the kernel reads `size` bytes of `choice`.
    let apply = |choice: &libc::sched_attr| unsafe { libc::syscall(libc::SYS_sched_setattr, 0, ptr::from_ref(choice), 0) } == 0;
    let is_real_time = apply(&real_time);
    if !is_real_time {
        apply(&short_slice);
    }
    is_real_time
}

/// Makes an interface carry packets as a wire would: one segment each, with real checksums.
pub(super) fn disable_offloads(interface: &str) -> io::Result<()> {
    const ETHTOOL_STXCSUM: u32 = 0x17;
    const ETHTOOL_STSO: u32 = 0x1f;
    const ETHTOOL_SGSO: u32 = 0x24;
    const ETHTOOL_SGRO: u32 = 0x2c;

    let socket = socket_with(
        AddressFamily::INET,
        SocketType::DGRAM,
        SocketFlags::CLOEXEC,
        None,
    )?;
    for command in [ETHTOOL_STSO, ETHTOOL_SGSO, ETHTOOL_SGRO, ETHTOOL_STXCSUM] {
        let mut ethtool_value = [command, 0];
        // SAFETY: the structure holds only integers and a pointer, for which zero is valid.
        let mut request: libc::ifreq = unsafe { mem::zeroed() };
        for (letter, byte) in request.ifr_name[..libc::IFNAMSIZ - 1]
            .iter_mut()
            .zip(interface.bytes())
        {
            *letter = byte as libc::c_char;
        }
        request.ifr_ifru.ifru_data = ethtool_value.as_mut_ptr().cast();
        // SAFETY: the name ends in zero, and these commands take two words, which outlive the call.
        check(unsafe {
            libc::ioctl(socket.as_raw_fd(), libc::SIOCETHTOOL as _, &raw mut request)
        })?;
    }
    Ok(())
}

/// A socket that receives the frames of one protocol that arrive on `interface`, and sends frames out of it.
///
/// With `ETH_P_ALL` it also receives those that leave.
pub(super) fn packet_socket(interface: &str, protocol: c_int) -> io::Result<OwnedFd> {
    let socket = socket_with(
        AddressFamily::PACKET,
        SocketType::RAW,
        SocketFlags::CLOEXEC,
        None,
    )?;
    stamps::prepare_to_receive(&socket)?;
    // SAFETY: the structure holds only integers.
    let mut address: libc::sockaddr_ll = unsafe { mem::zeroed() };
    address.sll_family = libc::AF_PACKET as u16;
    address.sll_protocol = (protocol as u16).to_be();
    address.sll_ifindex = netdevice::name_to_index(&socket, interface)? as c_int;
    // SAFETY: the pointer and the length describe `address`.
    check(unsafe {
        libc::bind(
            socket.as_raw_fd(),
            (&raw const address).cast(),
            size_of_val(&address) as _,
        )
    })?;
    Ok(socket)
}

/// Frames that a packet socket had no room for since the last call.
pub(super) fn take_packet_drops(socket: &OwnedFd) -> io::Result<u64> {
    let mut statistics = libc::tpacket_stats {
        tp_packets: 0,
        tp_drops: 0,
    };
    let mut length = size_of_val(&statistics) as libc::socklen_t;
    let pointer = (&raw mut statistics).cast();
    // SAFETY: the pointer and the length describe `statistics`.
    check(unsafe {
        libc::getsockopt(
            socket.as_raw_fd(),
            libc::SOL_PACKET,
            libc::PACKET_STATISTICS,
            pointer,
            &raw mut length,
        )
    })?;
    Ok(statistics.tp_drops.into())
}

fn check(status: c_int) -> io::Result<()> {
    if status < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
