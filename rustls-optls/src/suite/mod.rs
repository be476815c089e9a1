//! Suites: how a handshake makes its traffic secret, and with which kind of key a peer proves who it is.

pub(crate) mod code_points;
mod definition;
mod note;
mod shares;

pub(crate) use definition::Group;
pub use definition::{Exchange, Suite};
pub(crate) use note::{Note, TICKET_LABEL};
pub(crate) use shares::{OwnShare, PeerShare, kem_error};
