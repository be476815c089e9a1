#![doc = include_str!("../README.md")]

mod document;
mod error;
mod escape;
#[cfg(unix)]
mod folder;
mod input;
pub mod key;
mod kind;
mod limits;
mod output;
mod pem;
mod text;
mod trust_settings;
#[cfg(feature = "x509")]
pub mod x509;

pub use document::{Document, Documents};
pub use error::FormatError;
pub use escape::{Escaped, escaped};
#[cfg(unix)]
pub use folder::{FolderLock, Update};
pub use input::{Input, ReadError, Reader, read};
pub use kind::FileKind;
pub use limits::{MAX_DOCUMENTS_LEN, MAX_LISTS_LEN};
pub use output::{Access, folder_of, sync_folder, write};
pub use pem::to_pem;
pub use trust_settings::TrustSettings;

type Bytes = zeroize::Zeroizing<Vec<u8>>;
