//! KEMTLS and KEMTLS-PDK.

use std::sync::Arc;

use kemtls::{ClientConfig, Connection, ServerConfig};
use rustls::KeyLog;
use rustls_pq::{Kem, KemSecretKey};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::application::{Awaited, RECORD_LEN, REQUEST};
use super::{Milestones, provider};
use crate::recipe::{Algorithm, CertifiedKem, Kex};
use crate::worker::credentials::server_name;
use crate::worker::models::kem;
use crate::worker::tap::{Recorder, Tap};
use crate::worker::zlib::Zlib;
use crate::worker::{Credentials, Outcome};

pub(super) fn client(
    exchange: Kex,
    certified: CertifiedKem,
    credentials: &Credentials,
    key_log: Arc<dyn KeyLog>,
) -> Outcome<ClientConfig> {
    // Stored results of the other KEMs have a ClientHello without this one, and their byte counts must still compare.
    let mut offered = Kem::ALL.to_vec();
    offered.retain(|&kem| kem != Kem::MlKem1024 || Some(kem) == certified.real());
    let recipe = credentials.recipe()?;
    let mut config = ClientConfig::new(provider(exchange, &recipe), credentials.roots()?)?;
    if let Algorithm::Modelled(model) = certified {
        config = config.with_stand_in(Arc::new(kem::Kem(model)));
    }
    if recipe.compresses {
        config = config.with_decompressor(&Zlib);
    }
    Ok(config.with_certified_kems(&offered)?.with_key_log(key_log))
}

pub(super) fn server(
    exchange: Kex,
    certified: CertifiedKem,
    credentials: &Credentials,
) -> Outcome<ServerConfig> {
    let recipe = credentials.recipe()?;
    let provider = provider(exchange, &recipe);
    let chain = credentials.server.chain();
    let config = match certified {
        Algorithm::Real(_) => {
            let key = KemSecretKey::from_der(&credentials.server.key())?;
            ServerConfig::new(provider, chain, key)?
        }
        Algorithm::Modelled(model) => {
            ServerConfig::with_stand_in(provider, chain, Arc::new(kem::Kem(model)))?
        }
    };
    Ok(match recipe.compresses {
        true => config.with_compressor(&Zlib),
        false => config,
    })
}

pub(super) async fn request(
    config: &ClientConfig,
    mut socket: Tap,
    reply: &[u8],
    clock: &Recorder,
) -> Outcome<Milestones> {
    let mut connection = Connection::client(config, server_name())?;
    while !connection.is_writable() {
        exchange(&mut connection, &mut socket).await?;
    }
    // The request leaves in the flight of the client's Finished.
    if !reply.is_empty() {
        connection.write(REQUEST)?;
    }
    finish_handshake(&mut connection, &mut socket).await?;
    let established_s = clock.elapsed_s();
    if reply.is_empty() {
        socket.write_all(&connection.take_output()).await?;
        socket.read_to_end(&mut Vec::new()).await?;
        return Ok(Milestones::without_reply(established_s));
    }
    let mut awaited = Awaited::new(reply);
    read_some(&mut connection, &mut socket, &mut awaited).await?;
    let first_byte_s = Some(clock.elapsed_s());
    while !awaited.is_complete() {
        read_some(&mut connection, &mut socket, &mut awaited).await?;
    }
    Ok(Milestones {
        established_s,
        first_byte_s,
        last_byte_s: Some(clock.elapsed_s()),
    })
}

pub(super) async fn reply(
    config: &ServerConfig,
    mut socket: Tap,
    reply: &[u8],
    clock: &Recorder,
) -> Outcome<Box<dyn Send>> {
    let mut connection = Connection::server(config);
    finish_handshake(&mut connection, &mut socket).await?;
    clock.note_established();
    if reply.is_empty() {
        connection.close()?;
        socket.write_all(&connection.take_output()).await?;
        socket.shutdown().await?;
        return Ok(Box::new(socket));
    }
    let mut awaited = Awaited::new(REQUEST);
    while !awaited.is_complete() {
        read_some(&mut connection, &mut socket, &mut awaited).await?;
    }
    // rustls too seals about this much before it writes.
    for piece in reply.chunks(4 * RECORD_LEN) {
        connection.write(piece)?;
        socket.write_all(&connection.take_output()).await?;
    }
    Ok(Box::new(socket))
}

async fn finish_handshake(connection: &mut Connection, socket: &mut Tap) -> Outcome<()> {
    while connection.summary().is_none() {
        exchange(connection, socket).await?;
    }
    Ok(())
}

async fn read_some(
    connection: &mut Connection,
    socket: &mut Tap,
    awaited: &mut Awaited<'_>,
) -> Outcome<()> {
    loop {
        match connection.read(&mut awaited.buffer)? {
            Some(len) => return awaited.check(len),
            None => exchange(connection, socket).await?,
        }
    }
}

/// Sends what is due, then waits for more.
async fn exchange(connection: &mut Connection, socket: &mut Tap) -> Outcome<()> {
    socket.write_all(&connection.take_output()).await?;
    let mut buffer = [0; RECORD_LEN];
    match socket.read(&mut buffer).await? {
        0 => Err("the peer closed the connection".into()),
        len => Ok(connection.receive(&buffer[..len])?),
    }
}
