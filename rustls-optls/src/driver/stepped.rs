//! A transport that the caller feeds by hand, and that stops before each computation.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::{poll_fn, ready};
use std::io::Read;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, mem};

use super::transport::{PARTING_TIME, Pace, Transport};
use crate::error::Error;

thread_local!(static STOPPED_FOR_WORK: std::cell::Cell<bool> = Default::default());

/// One side of a handshake.
pub struct Side<C> {
    handshake: Pin<Box<dyn Future<Output = Result<C, Error>>>>,
    wire: Wire,
}

/// What a side does after it has sent its output.
#[derive(Debug)]
pub enum Status<C> {
    /// It waits for bytes.
    Receiving,
    /// It has a computation, which the next step runs.
    Computing,
    /// It has finished or failed, and must not be stepped again.
    Done(Result<C, Error>),
}

#[derive(Clone, Default)]
pub(crate) struct Wire {
    input: Rc<RefCell<VecDeque<u8>>>,
    output: Rc<RefCell<Vec<u8>>>,
}

impl<C: 'static> Side<C> {
    pub(crate) fn new(handshake: impl AsyncFnOnce(Wire) -> Result<C, Error> + 'static) -> Self {
        let wire = Wire::default();
        let far_end = wire.clone();
        let handshake = Box::pin(async move { handshake(far_end).await });
        Self { handshake, wire }
    }
}

impl<C> Side<C> {
    /// Takes `input`, runs the computation if there is one, and goes on to the next or until bytes are needed. Returns
    /// what the side sends before that.
    pub fn step(&mut self, input: &[u8]) -> (Vec<u8>, Status<C>) {
        self.wire.input.borrow_mut().extend(input);
        self.wire.input.borrow_mut().make_contiguous();
        let polled = self
            .handshake
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()));
        let status = match polled {
            Poll::Ready(outcome) => Status::Done(outcome),
            Poll::Pending if STOPPED_FOR_WORK.take() => Status::Computing,
            Poll::Pending => Status::Receiving,
        };
        (self.wire.output.take(), status)
    }
}

impl<C> fmt::Debug for Side<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Side").finish_non_exhaustive()
    }
}

impl Transport for Wire {
    const CAN_WATCH: bool = true;

    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        poll_fn(|_| match self.input.borrow_mut().read(buffer)? {
            0 => Poll::Pending,
            len => Poll::Ready(Ok(len)),
        })
        .await
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.output.borrow_mut().extend(bytes);
        Ok(())
    }

    async fn run<R: Send + 'static>(
        _: Pace,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, Error> {
        let mut has_stopped = false;
        poll_fn(|_| {
            if mem::replace(&mut has_stopped, true) {
                return Poll::Ready(());
            }
            STOPPED_FOR_WORK.set(true);
            Poll::Pending
        })
        .await;
        Ok(work())
    }

    /// The deadline never comes, and nothing comes during a short wait.
    async fn within<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
        tokio::select! {
            biased;
            output = future => Some(output),
            () = ready(()), if limit <= PARTING_TIME => None,
        }
    }
}
