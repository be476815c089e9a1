//! Both ends of the measurement of a real path: echoes, an upload and a download, each on a TCP connection.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use tokio::net::TcpListener;

use bench_results::MeasuredPath;

const ECHOES: usize = 11;
const PATIENCE: Duration = Duration::from_secs(20);
/// A transfer ends at this many bytes, if its time is not up before.
const MOST_BYTES: usize = 32 << 20;

/// The client's end. `upload_rate` waits for the answer of the server's.
pub(crate) fn measure(
    server: SocketAddr,
    upload_rate: impl FnOnce() -> io::Result<f64>,
) -> io::Result<MeasuredPath> {
    let connect = || prepare(TcpStream::connect_timeout(&server, PATIENCE)?);
    let mut socket = connect()?;
    let mut echo = |_| {
        let start = Instant::now();
        socket.write_all(&[0])?;
        socket.read_exact(&mut [0])?;
        Ok(start.elapsed().as_secs_f64())
    };
    let round_trips_s: Vec<_> = (0..ECHOES).map(&mut echo).collect::<io::Result<_>>()?;
    let round_trip_s = optls_stats::median(round_trips_s).unwrap_or_default();
    socket.write_all(&round_trip_s.to_be_bytes())?;

    let down_bit_s = receive(connect()?, round_trip_s)?;
    send(connect()?);
    Ok(MeasuredPath {
        round_trip_s,
        up_bit_s: upload_rate()?,
        down_bit_s,
    })
}

/// The server's end, which blocks its thread. It returns the rate of the upload.
pub(super) async fn answer(listener: &TcpListener) -> io::Result<f64> {
    let accept = async || {
        let (socket, _) = tokio::time::timeout(2 * PATIENCE, listener.accept()).await??;
        prepare(socket.into_std()?)
    };
    let mut socket = accept().await?;
    for _ in 0..ECHOES {
        socket.read_exact(&mut [0])?;
        socket.write_all(&[0])?;
    }
    let mut round_trip_s = [0; 8];
    socket.read_exact(&mut round_trip_s)?;
    send(accept().await?);
    receive(accept().await?, f64::from_be_bytes(round_trip_s))
}

fn prepare(socket: TcpStream) -> io::Result<TcpStream> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    Ok(socket)
}

/// Sends until the receiver has had enough, and resets the connection.
fn send(mut socket: TcpStream) {
    let _ = io::copy(&mut io::repeat(0).take(2 * MOST_BYTES as u64), &mut socket);
}

/// The rate in the second half of a transfer, when TCP's slow start is over.
fn receive(mut socket: TcpStream, round_trip_s: f64) -> io::Result<f64> {
    let length_s = (20.0 * round_trip_s).clamp(1.0, 10.0);
    let mut buffer = vec![0; 1 << 16];
    socket.read_exact(&mut buffer[..1])?;
    let start = Instant::now();
    let mut marks = vec![(0.0, 0)];
    loop {
        let (end_s, bytes) = marks[marks.len() - 1];
        if end_s >= length_s || bytes >= MOST_BYTES {
            let half = marks.partition_point(|&(at_s, _)| at_s <= end_s / 2.0);
            let (half_s, half_bytes) = marks[half - 1];
            return Ok(8.0 * (bytes - half_bytes) as f64 / (end_s - half_s));
        }
        match socket.read(&mut buffer)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            len => marks.push((start.elapsed().as_secs_f64(), bytes + len)),
        }
    }
}
