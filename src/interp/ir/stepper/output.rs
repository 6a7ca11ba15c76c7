//! What the program has written, of which only the end is kept.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::rc::Rc;

const MOST_KEPT: usize = 64 << 10;

/// Its clones share it, so standard output and error come in the order in which they were written.
#[derive(Clone, Default)]
pub struct Output(Rc<RefCell<Tail>>);

#[derive(Default)]
struct Tail {
    bytes: VecDeque<u8>,
    dropped: u64,
}

impl Output {
    /// What is kept, and how many bytes came before that.
    pub fn tail(&self) -> (String, u64) {
        let tail = &mut *self.0.borrow_mut();
        (String::from_utf8_lossy(tail.bytes.make_contiguous()).into_owned(), tail.dropped)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let tail = &mut *self.0.borrow_mut();
        let skipped = bytes.len().saturating_sub(MOST_KEPT);
        tail.bytes.extend(&bytes[skipped..]);
        let excess = tail.bytes.len().saturating_sub(MOST_KEPT);
        tail.bytes.drain(..excess);
        tail.dropped += (skipped + excess) as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
