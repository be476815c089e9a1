//! The run's end of a worker's pipes.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use netsetup::Side;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::worker::messages::{self, Request};

/// Its errors are text that names the side.
pub(super) struct Worker {
    side: Side,
    pub process: Process,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

/// A child that is killed when this is dropped.
pub(super) struct Process(pub Child);

impl Worker {
    pub fn start(
        side: Side,
        mut command: Command,
        spawn: impl FnOnce(Command) -> Result<Child, Error>,
    ) -> Result<Self, Error> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = spawn(command)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.expect("both are piped");
        Ok(Self {
            side,
            process: Process(child),
            requests,
            answers: BufReader::new(answers),
        })
    }

    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, String> {
        self.send(request)?;
        self.receive()
    }

    pub fn send(&mut self, request: &Request) -> Result<(), String> {
        messages::send(&mut self.requests, request)
            .map_err(|error| format!("{}: the process is gone: {error}", self.side))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let answer = match messages::receive(&mut self.answers) {
            Ok(Some(answer)) => answer,
            Ok(None) => Err("the process is gone".to_owned()),
            Err(error) => Err(format!(
                "the process printed something other than an answer: {error}"
            )),
        };
        answer.map_err(|cause| format!("{}: {cause}", self.side))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
