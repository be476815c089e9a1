//! `timelines.json`: one typical handshake of each row, in seconds since the client began to connect.

use serde::{Deserialize, Serialize};

use crate::RowKey;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Timelines {
    pub format_version: u64,
    pub timelines: Vec<Timeline>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    #[serde(flatten)]
    pub key: RowKey,
    pub sfin_recv_s: f64,
    /// Each span is a start and an end.
    pub client_computes_s: Vec<[f64; 2]>,
    pub server_computes_s: Vec<[f64; 2]>,
    pub client_sends: Vec<Flight>,
    pub server_sends: Vec<Flight>,
}

/// What one side wrote in one go.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flight {
    pub messages: String,
    pub written_s: f64,
    /// When the other side had read the last of it.
    pub read_s: f64,
    /// When it had reached a client, which reads nothing while it computes. Only a capture shows this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arrived_s: Option<f64>,
}

impl Flight {
    /// The name of application data among the messages.
    pub const DATA: &str = "data";
}
