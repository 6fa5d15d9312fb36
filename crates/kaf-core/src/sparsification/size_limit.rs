//! The limit on a dictionary that gains a centre with every sample.

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum SizeLimit {
    /// The oldest centre is dropped beyond this size.
    Window(usize),
    /// A sample beyond this size is an error.
    Capacity(usize),
}

impl SizeLimit {
    pub fn new(window: Option<usize>, capacity: usize) -> Self {
        window.map_or(Self::Capacity(capacity), Self::Window)
    }

    pub fn get_max_size(self) -> usize {
        let (Self::Window(size) | Self::Capacity(size)) = self;
        size
    }

    /// Returns whether a dictionary of `centre_count` must drop its oldest centre for the next sample.
    #[inline]
    pub fn requires_removal(self, centre_count: usize) -> Result<bool> {
        match self {
            Self::Capacity(capacity) if centre_count >= capacity => Err(Error::Capacity { capacity }),
            _ => Ok(centre_count >= self.get_max_size()),
        }
    }
}
