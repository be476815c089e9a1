//! Certificate compression. rustls's own would turn it on in every config of the program.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;
use rustls::CertificateCompressionAlgorithm as Algorithm;
use rustls::compress::{CertCompressor, CertDecompressor, CompressionLevel};
use rustls::compress::{CompressionFailed, DecompressionFailed};

#[derive(Debug)]
pub(super) struct Zlib;

impl CertCompressor for Zlib {
    fn compress(
        &self,
        input: Vec<u8>,
        level: CompressionLevel,
    ) -> Result<Vec<u8>, CompressionFailed> {
        let level = match level {
            CompressionLevel::Interactive => 6,
            CompressionLevel::Amortized => 9,
        };
        Ok(compress_to_vec_zlib(&input, level))
    }

    fn algorithm(&self) -> Algorithm {
        Algorithm::Zlib
    }
}

impl CertDecompressor for Zlib {
    fn decompress(&self, input: &[u8], output: &mut [u8]) -> Result<(), DecompressionFailed> {
        match decompress_slice_iter_to_slice(output, [input].into_iter(), true, false) {
            Ok(len) if len == output.len() => Ok(()),
            _ => Err(DecompressionFailed),
        }
    }

    fn algorithm(&self) -> Algorithm {
        Algorithm::Zlib
    }
}
