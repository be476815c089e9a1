//! Opening a protected record before rustls does.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustls::crypto::cipher::{InboundOpaqueMessage, InboundPlainMessage, MessageDecrypter};
use rustls::{ContentType, ProtocolVersion};

use super::inbox::{MAX_CIPHERTEXT_LEN, RECORD_HEADER_LEN};

/// The peer's handshake key, and the number of the record that rustls expects next.
#[derive(Clone)]
pub(crate) struct Opener(Arc<Mutex<(Box<dyn MessageDecrypter>, u64)>>);

impl Opener {
    pub fn new(key: Box<dyn MessageDecrypter>) -> Self {
        Self(Arc::new(Mutex::new((key, 0))))
    }

    /// The content of `record`, if it is authentic and the next. rustls opens it again for itself.
    pub fn peek(&self, record: &[u8]) -> Option<(ContentType, Vec<u8>)> {
        let next = self.lock().1;
        let mut payload = record[RECORD_HEADER_LEN..].to_vec();
        let sealed =
            InboundOpaqueMessage::new(record[0].into(), ProtocolVersion::TLSv1_2, &mut payload);
        let opened = self.open(sealed, next).ok()?;
        Some((opened.typ, opened.payload.to_vec()))
    }

    fn open<'a>(
        &self,
        message: InboundOpaqueMessage<'a>,
        number: u64,
    ) -> Result<InboundPlainMessage<'a>, rustls::Error> {
        if message.payload.len() > MAX_CIPHERTEXT_LEN {
            return Err(rustls::Error::PeerSentOversizedRecord);
        }
        // RFC 8446 authenticates the record's header, but rustls's providers assume its type.
        if message.typ != ContentType::ApplicationData {
            return Err(rustls::Error::DecryptError);
        }
        self.lock().0.decrypt(message, number)
    }

    fn lock(&self) -> MutexGuard<'_, (Box<dyn MessageDecrypter>, u64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl MessageDecrypter for Opener {
    fn decrypt<'a>(
        &mut self,
        message: InboundOpaqueMessage<'a>,
        number: u64,
    ) -> Result<InboundPlainMessage<'a>, rustls::Error> {
        let opened = self.open(message, number)?;
        self.lock().1 = number + 1;
        Ok(opened)
    }
}
