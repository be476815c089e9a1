//! Runs iproute2's programs inside a namespace.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::hardware_address;
use super::namespace::Namespace;
use crate::{Error, Link, Side};

pub(super) fn add_veth(
    here: &Namespace,
    name: &str,
    there: &Namespace,
    peer: &str,
) -> Result<(), Error> {
    let line = format!(
        "link add name {name} type veth peer name {peer} netns {}",
        there.id()
    );
    ip(here, &[line]).map_err(|error| match error {
        Error::Program { message, .. } if message.contains("Unknown device type") => {
            Error::MissingKernelFeature {
                feature: "veth",
                module: "veth",
                cause: message,
            }
        }
        other => other,
    })
}

/// The lines for [`ip`] that start an interface, with single segments and no IPv6 chatter.
pub(super) fn bring_up(interface: &str, link: &Link) -> String {
    let mut lines = String::new();
    // This comes first, since an MTU under 1280 takes IPv6 and its settings off the interface.
    if std::path::Path::new("/proc/net/if_inet6").exists() {
        lines += &format!("link set {interface} addrgenmode none\n");
    }
    lines + &format!("link set {interface} mtu {} gso_max_segs 1 up", link.mtu())
}

/// The line for [`ip`] that says where `side` is, so that nobody has to ask.
pub(super) fn static_neighbour(side: Side, interface: &str) -> String {
    let address = side.address();
    let hardware = hardware_address(side);
    format!("neighbour add {address} lladdr {hardware} dev {interface} nud permanent")
}

pub(super) fn ip(namespace: &Namespace, lines: &[String]) -> Result<(), Error> {
    run_script(namespace, "ip", &[], &lines.join("\n")).map(drop)
}

pub(super) fn tc(namespace: &Namespace, line: &str) -> Result<String, Error> {
    run_script(namespace, "tc", &["-statistics"], line)
}

fn run_script(
    namespace: &Namespace,
    program: &'static str,
    flags: &[&str],
    script: &str,
) -> Result<String, Error> {
    let mut command = Command::new(locate(program)?);
    command.args(flags).args(["-batch", "-"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = namespace
        .spawn(command)
        .map_err(Error::system("start iproute2"))?;
    if let Some(mut input) = child.stdin.take() {
        // A program that stopped reading says why below.
        let _ = writeln!(input, "{script}");
    }
    let output = child
        .wait_with_output()
        .map_err(Error::system("wait for iproute2"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(Error::Program {
        command: format!("{program} {}", script.replace('\n', "; ")),
        message: String::from_utf8_lossy(&output.stderr)
            .trim()
            .replace('\n', " "),
    })
}

/// Looks in the `sbin` folders too, which an ordinary user's PATH often lacks.
fn locate(program: &'static str) -> Result<PathBuf, Error> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .chain(["/usr/sbin", "/sbin"].map(PathBuf::from))
        .map(|folder| folder.join(program))
        .find(|file| file.is_file())
        .ok_or(Error::MissingProgram(program))
}
