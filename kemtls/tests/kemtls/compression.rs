//! Compressed certificates.

use kemtls::Error;
use rustls::CertificateCompressionAlgorithm as Algorithm;
use rustls::compress::{CertCompressor, CertDecompressor, CompressionLevel};
use rustls::compress::{CompressionFailed, DecompressionFailed};

use crate::pair::{Mode, Pair, Setup};

/// Leaves out the last two bytes of a Certificate, which say that it has no extensions.
#[derive(Debug)]
struct Trim(Algorithm);

static TRIM: Trim = Trim(Algorithm::Zlib);
static OTHER: Trim = Trim(Algorithm::Brotli);

impl CertCompressor for Trim {
    fn compress(&self, input: Vec<u8>, _: CompressionLevel) -> Result<Vec<u8>, CompressionFailed> {
        Ok(input.strip_suffix(&[0, 0]).ok_or(CompressionFailed)?.into())
    }

    fn algorithm(&self) -> Algorithm {
        self.0
    }
}

impl CertDecompressor for Trim {
    fn decompress(&self, input: &[u8], output: &mut [u8]) -> Result<(), DecompressionFailed> {
        if output.len() != input.len() + 2 {
            return Err(DecompressionFailed);
        }
        output.copy_from_slice(&[input, &[0, 0]].concat());
        Ok(())
    }

    fn algorithm(&self) -> Algorithm {
        self.0
    }
}

#[test]
fn a_server_compresses_only_for_a_client_with_its_algorithm() {
    let setup = Setup::small();
    let sent = |client| {
        let mut pair = Pair::new(client, setup.server().with_compressor(&TRIM));
        pair.run();
        assert!(pair.is_established());
        assert_eq!(pair.client.summary(), pair.server.summary());
        pair.client.summary().unwrap().server_sent_bytes
    };
    let client = || setup.client(Mode::Plain);
    let plain = sent(client());
    assert_eq!(sent(client().with_decompressor(&OTHER)), plain);
    // The algorithm and two lengths take 8 bytes.
    assert_eq!(sent(client().with_decompressor(&TRIM)), plain + 8 - 2);
}

#[test]
fn a_damaged_compressed_certificate_is_refused() {
    const POSITION: usize = 3;
    let setup = Setup::small();
    // After the message's header come the algorithm and the expanded length.
    for (offset, expected) in [
        (5, "illegal choice of compression"),
        (6, "the limit is 65536"),
        (8, &Error::Decompression.to_string()),
    ] {
        let client = setup.client(Mode::Plain).with_decompressor(&TRIM);
        let mut pair = Pair::new(client, setup.server().with_compressor(&TRIM));
        pair.run_editing(POSITION, |tap, record| {
            tap.rewrite(&record, |(kind, mut message)| {
                message[offset] ^= 1;
                vec![(kind, message)]
            })
        });
        let [error, _] = pair.errors();
        assert!(error.unwrap().to_string().contains(expected), "{expected}");
    }
}
