//! Greets each client. It reads `cert.pem` and `key.pem` in the current folder.

use rustls_optls::{Acceptor, Identity, Listener};
use tokio::{io::AsyncWriteExt, net::TcpListener};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let acceptor = Acceptor::builder(Identity::from_files("cert.pem", "key.pem")?).build()?;
    let mut listener = Listener::tcp(TcpListener::bind("127.0.0.1:8443").await?, acceptor);
    while let Some((mut stream, _peer)) = listener.next().await {
        tokio::spawn(async move {
            stream.write_all(b"hello over OPTLS\n").await?;
            stream.shutdown().await
        });
    }
    Ok(())
}
