//! CompressedCertificate, of RFC 8879.

use rustls::HandshakeType;
use rustls::compress::{CertCompressor, CertDecompressor, CompressionLevel};

use super::codec::{length, prefixed};
use super::{HEADER_LEN, Message};
use crate::{Error, MAX_MESSAGE_LEN};

impl Message {
    /// The compressed form of a Certificate. `None` if it has none that fits into a message.
    pub(crate) fn compress(&self, compressor: &dyn CertCompressor) -> Option<Self> {
        let (header, body) = self.0.split_at(HEADER_LEN);
        let compressed = (compressor.compress(body.to_vec(), CompressionLevel::Amortized)).ok()?;
        let algorithm = u16::from(compressor.algorithm()).to_be_bytes();
        let fields = [&algorithm, &header[1..], &prefixed::<3>(&compressed)];
        let message = Self::new(HandshakeType::CompressedCertificate, &fields);
        (message.0.len() <= MAX_MESSAGE_LEN).then_some(message)
    }

    /// The Certificate in a CompressedCertificate.
    pub(crate) fn decompress(&self, decompressor: &dyn CertDecompressor) -> Result<Self, Error> {
        const NAME: &str = "CompressedCertificate";
        self.read(HandshakeType::CompressedCertificate, NAME, |fields| {
            if fields.u16()? != u16::from(decompressor.algorithm()) {
                return Err(Error::IllegalParameter("choice of compression"));
            }
            let len = length::<3>(fields.array()?);
            if HEADER_LEN + len > MAX_MESSAGE_LEN {
                return Err(Error::MessageTooLarge(HEADER_LEN + len));
            }
            let mut body = vec![0; len];
            let outcome = decompressor.decompress(fields.vector::<3>()?, &mut body);
            outcome.map_err(|_| Error::Decompression)?;
            Ok(Self::new(HandshakeType::Certificate, &[&body]))
        })
    }
}
