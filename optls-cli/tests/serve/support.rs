//! What the tests share.

use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use optls_files::to_pem;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConnection, StreamOwned};
use rustls_optls::{Connector, Trust};
use rustls_pq::{Authority, CertificateInfo, Leaf, SigningKey, Validity};
use socket2::{Domain, Socket, Type};
use tempfile::TempDir;

pub const OPTLS: &str = env!("CARGO_BIN_EXE_optls");
/// A reload that no test asked for would leave an unexpected line in the log.
pub const SERVE: &str =
    "serve --cert cert.pem --key key.pem --listen 127.0.0.1:0 --timeout 5m --no-watch";
/// Ends a test that would hang, and outlasts a busy machine.
pub const LONG: Duration = Duration::from_mins(2);

pub type Secure = StreamOwned<ClientConnection, TcpStream>;

/// A scratch folder with a server's certificates in it.
pub struct Folder(TempDir);

/// A running `serve` or `tunnel`.
pub struct Service {
    process: Child,
    pub address: String,
    output: Receiver<String>,
    log: Receiver<String>,
}

/// The plain service behind `serve --forward`. A test plays its part.
pub struct Backend(TcpListener);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.succeeds(
            "cert new --set ctidh-512 --name localhost --fallback --out .",
            "",
        );
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(OPTLS);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    /// Runs a line of shell, in which `$0` is the command.
    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-c", line, OPTLS]).current_dir(&self.0);
        command
    }

    pub fn start(&self, arguments: &str) -> Service {
        Service::start(self.command(arguments))
    }

    pub fn serve(&self, options: &str) -> Service {
        self.start(&format!("{SERVE} {options}"))
    }

    pub fn tunnel(&self, server: &Service, options: &str) -> Service {
        let flags = "--name localhost --ca ca.pem --set ctidh-512 --listen 127.0.0.1:0 --timeout 5m --no-watch";
        self.start(&format!("tunnel {} {flags} {options}", server.address))
    }

    pub fn issue_client(&self, name: &str) -> String {
        let flags = "--ca . --client --set ctidh-512";
        self.succeeds(
            &format!("cert issue {flags} --name {name} --out {name}"),
            "",
        );
        format!("--cert {name}/cert.pem --key {name}/key.pem")
    }

    pub fn authority(&self) -> Authority {
        let certificate = CertificateDer::from_pem_file(self.path("ca.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(self.path("ca-key.pem")).unwrap();
        Authority::load(&[certificate], SigningKey::from_der(&key).unwrap()).unwrap()
    }

    pub fn connector(&self) -> Connector {
        let builder = Connector::builder(Trust::from_file(self.path("ca.pem")).unwrap());
        let builder = builder.sets(["ctidh-512".parse::<rustls_optls::nike::Set>().unwrap()]);
        let builder = builder.background_refill(false).handshake_timeout(LONG);
        builder.build().unwrap()
    }

    pub fn succeeds(&self, arguments: &str, expected: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(text.contains(expected), "{text}");
        text
    }

    pub fn fails(&self, arguments: &str, status: i32, expected: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(expected), "{arguments}: {message}");
        assert_eq!(
            (output.status.code(), output.stdout),
            (Some(status), vec![])
        );
    }
}

impl Service {
    pub fn start(command: Command) -> Self {
        Self::spawn(command).ready()
    }

    pub fn spawn(mut command: Command) -> Self {
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        Self {
            output: lines(process.stdout.take().unwrap()),
            log: lines(process.stderr.take().unwrap()),
            address: String::new(),
            process,
        }
    }

    pub fn ready(mut self) -> Self {
        self.address = self.announced("listening on ");
        self
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    /// The rest of its next line of output.
    pub fn announced(&self, start: &str) -> String {
        let Ok(line) = self.output.recv_timeout(LONG) else {
            panic!("no line, but {:?}", self.log.recv_timeout(LONG));
        };
        line.strip_prefix(start).expect(&line).into()
    }

    /// Waits for a line of the log that holds `expected`, and returns it after the earlier ones.
    pub fn logs(&self, expected: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(expected) {
            let line = self.log.recv_timeout(LONG);
            seen += &(line.unwrap_or_else(|_| panic!("no {expected:?} in {seen:?}")) + "\n");
        }
        seen
    }

    /// The lines of the log that have come and were not yet looked at.
    pub fn unread_log(&self) -> Vec<String> {
        self.log.try_iter().collect()
    }

    pub fn connect(&self, options: &str) -> String {
        let (_, port) = self.address.split_once(':').unwrap();
        format!("connect localhost:{port} --timeout 5m {options}")
    }

    pub fn dial(&self) -> TcpStream {
        self.dial_from(1)
    }

    /// Connects from 127.0.0.`host`.
    pub fn dial_from(&self, host: u8) -> TcpStream {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        let source = SocketAddr::from(([127, 0, 0, host], 0));
        socket.bind(&source.into()).unwrap();
        let address: SocketAddr = self.address.parse().unwrap();
        socket.connect(&address.into()).unwrap();
        socket.set_read_timeout(Some(LONG)).unwrap();
        socket.into()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.process
            .kill()
            .and_then(|()| self.process.wait())
            .unwrap();
    }
}

impl Backend {
    pub fn new() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        socket2::SockRef::from(&port).listen(1024).unwrap();
        Self(port)
    }

    pub fn flag(&self) -> String {
        format!("--forward {}", self.0.local_addr().unwrap())
    }

    pub fn accept(&self) -> TcpStream {
        socket2::SockRef::from(&self.0)
            .set_read_timeout(Some(LONG))
            .unwrap();
        self.0.accept().unwrap().0
    }

    pub fn has_client(&self) -> bool {
        let mut sockets = [PollFd::new(&self.0, PollFlags::IN)];
        poll(&mut sockets, Some(&Timespec::default())).unwrap() > 0
    }

    /// The client's and the backend's end of a connection that has carried bytes both ways.
    pub fn open(&self, tunnel: &Service) -> (TcpStream, TcpStream) {
        let mut ends = (tunnel.dial(), self.accept());
        talk(&mut ends);
        ends
    }
}

/// Replaces the certificate `name` by one for the same key that expires at `end`.
pub fn reissue(folder: &Folder, name: &str, leaf: Leaf, end: SystemTime) {
    let old = CertificateDer::from_pem_file(folder.path(name)).unwrap();
    let key = CertificateInfo::from_der(&old).unwrap().public_key.der;
    let validity = Validity::between(end - Duration::from_hours(1), end).unwrap();
    let chain = folder
        .authority()
        .issue(&leaf.with_validity(validity), &key);
    fs::write(folder.path(name), to_pem("CERTIFICATE", &chain.unwrap()[0])).unwrap();
}

pub fn secure(connector: &Connector, socket: TcpStream) -> Secure {
    let name = "localhost".try_into().unwrap();
    connector.connect_blocking(name, socket).unwrap()
}

/// Asks for the page, and keeps the connection open.
pub fn greeting(stream: &mut Secure) -> io::Result<String> {
    stream.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")?;
    read_until(stream, "anonymous.\n")
}

pub fn talk((near, far): &mut (impl Read + Write, impl Read + Write)) {
    far.write_all(b"ping").unwrap();
    assert_eq!(read_until(near, "ping").unwrap(), "ping");
    near.write_all(b"pong").unwrap();
    assert_eq!(read_until(far, "pong").unwrap(), "pong");
}

pub fn read_until(stream: &mut impl Read, end: &str) -> io::Result<String> {
    let mut text = Vec::new();
    while !text.ends_with(end.as_bytes()) {
        let mut byte = [0];
        stream.read_exact(&mut byte)?;
        text.extend(byte);
    }
    Ok(String::from_utf8_lossy(&text).into())
}

/// Reads to the end, and tells whether one came before the socket's timeout.
pub fn is_closed(stream: &mut impl Read) -> bool {
    let outcome = stream.read_to_end(&mut Vec::new());
    !outcome.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

/// Reads to the end, which must be a reset, and returns what came before it.
#[track_caller]
pub fn read_to_reset(stream: &mut impl Read) -> Vec<u8> {
    let mut received = Vec::new();
    let error = stream.read_to_end(&mut received).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ConnectionReset);
    received
}

pub fn reset(stream: TcpStream) {
    let socket = socket2::SockRef::from(&stream);
    socket.set_linger(Some(Duration::ZERO)).unwrap();
}

/// Writes until nothing more is taken.
pub fn fill(mut stream: &TcpStream) {
    let patience = Duration::from_millis(500);
    stream.set_write_timeout(Some(patience)).unwrap();
    while stream.write(&[0; 1 << 16]).is_ok() {}
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < LONG, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

/// The sum of the samples whose names and labels hold `pattern`. There must be one.
#[track_caller]
pub fn metric(address: &str, pattern: &str) -> f64 {
    let page = http_get(address, "/metrics");
    let samples = page.lines().filter(|line| line.starts_with("optls_"));
    let values = samples.filter_map(|line| line.rsplit_once(' '));
    let values = values.filter(|(name, _)| name.contains(pattern));
    let values = values.map(|(_, value)| value.parse::<f64>().unwrap());
    values.reduce(|sum, value| sum + value).expect(&page)
}

pub fn full_handshakes(address: &str) -> f64 {
    metric(address, "kind=\"full\",suite")
}

pub fn http_get(address: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    io::read_to_string(stream).unwrap()
}

fn lines(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    let mut read = BufReader::new(pipe).lines().map_while(Result::ok);
    thread::spawn(move || read.try_for_each(|line| sender.send(line)));
    lines
}
