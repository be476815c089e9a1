//! Reading the peer's records and messages before rustls does.

mod inbox;
pub(crate) mod messages;
mod opener;

pub(crate) use inbox::{
    Inbox, MAX_CIPHERTEXT_LEN, MAX_PLAINTEXT_LEN, RECORD_HEADER_LEN, clear_alert, contents,
    fatal_alert,
};
pub(crate) use opener::Opener;
