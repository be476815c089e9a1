//! Which tickets are resumed: those that prove no more than a full handshake would now.

use std::time::SystemTime;

use rustls::pki_types::UnixTime;

use super::replay::{Findings, OpenedTicket};
use super::stage::Stage;
use crate::suite::Note;

pub(super) fn note_of_full_handshake(stage: &Stage) -> Note {
    let choice = &stage.choice;
    let now = UnixTime::now();
    let fit = choice.credential.claims().fit(choice.name.as_ref(), now);
    Note {
        suite: choice.suite,
        authenticated: SystemTime::now(),
        covered_name: fit.covers_name(),
        was_valid: choice.credential.claims().is_valid_at(now),
    }
}

/// The note of the ticket that rustls would resume. If the policy refuses that, later runs open no ticket.
pub(super) fn acceptable_note(findings: &Findings, stage: &Stage) -> Option<Note> {
    let ticket = findings.ticket.as_ref()?;
    let note = Note::from_bytes(&ticket.note).filter(|note| is_acceptable(note, ticket, stage));
    if note.is_none() {
        stage.tickets.as_ref()?.decline();
    }
    note
}

/// Whether today's policy would accept the ticket's age, suite, name and client.
fn is_acceptable(note: &Note, ticket: &OpenedTicket, stage: &Stage) -> bool {
    let Stage {
        policy, settings, ..
    } = stage;
    let now = UnixTime::now();
    let still_certified = policy.credentials_for(note.suite).any(|credential| {
        let fit = credential.claims().fit(stage.choice.name.as_ref(), now);
        fit.covers_name() >= note.covered_name
            && credential.claims().is_valid_at(now) >= note.was_valid
    });
    // The application must not be shown a chain that only another server has verified.
    let verifiable = ticket.client_chain.is_empty() || policy.clients.is_some();
    note.age() < settings.max_resumption_age
        && settings.allows(note.suite)
        && still_certified
        && verifiable
        && policy
            .check_client(&ticket.client_chain, now, settings)
            .is_ok()
}
