//! A live stream that a termination signal ends.

use std::io::{self, Cursor, Read};
use std::sync::Once;
use std::sync::mpsc::{self, Receiver};
use std::{fmt, process, thread};

/// The read error after a termination signal.
#[derive(Debug)]
struct Terminated;

impl fmt::Display for Terminated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("terminated by a signal")
    }
}

impl std::error::Error for Terminated {}

/// Whether `error` only reports that a signal has ended the stream.
pub fn is_termination(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref().and_then(io::Error::get_ref);
    cause.is_some_and(|cause| cause.is::<Terminated>())
}

/// Reads on another thread, so that a signal can end a blocking read and the run can still write its outputs.
pub struct LiveStream {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: Cursor<Vec<u8>>,
    is_exhausted: bool,
}

impl LiveStream {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        static HANDLER: Once = Once::new();
        let (sender, blocks) = mpsc::sync_channel(0);
        // Ending the first stream of a run ends the run.
        HANDLER.call_once(|| {
            let (sender, mut is_terminating) = (sender.clone(), false);
            install_signal_handler(move || {
                if std::mem::replace(&mut is_terminating, true) {
                    process::exit(130);
                }
                let sender = sender.clone();
                thread::spawn(move || sender.send(Err(io::Error::other(Terminated))));
            });
        });
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let block = source.read(&mut buffer).map(|byte_count| buffer[..byte_count].to_vec());
                let is_last = !block.as_ref().is_ok_and(|block| !block.is_empty());
                if sender.send(block).is_err() || is_last {
                    break;
                }
            }
        });
        Self { blocks, block: Cursor::default(), is_exhausted: false }
    }
}

impl Read for LiveStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_exhausted && self.block.position() == self.block.get_ref().len() as u64 {
            self.block = Cursor::new(self.blocks.recv().map_err(io::Error::other)??);
            self.is_exhausted = self.block.get_ref().is_empty();
        }
        self.block.read(buffer)
    }
}

/// Calls `handler` on SIGINT and SIGTERM, and on SIGHUP unless the parent ignores one of the three, as `nohup` does.
#[cfg(unix)]
fn install_signal_handler(mut handler: impl FnMut() + Clone + Send + 'static) {
    use signal_hook::consts::{SIGINT, SIGTERM};
    // This call is the safe way to detect an ignored signal. If it finds one, it installs nothing.
    if ctrlc::try_set_handler(handler.clone()).is_err()
        && let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])
    {
        thread::spawn(move || signals.forever().for_each(|_| handler()));
    }
}

#[cfg(not(unix))]
fn install_signal_handler(handler: impl FnMut() + Send + 'static) {
    let _ = ctrlc::set_handler(handler);
}
