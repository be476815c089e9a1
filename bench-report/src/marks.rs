//! What a reader must know of a row wherever it appears.

use std::fmt;
use std::ops::BitOr;

use itertools::Itertools;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Marks {
    /// It rests on a model of an algorithm, or of a slow client.
    pub is_modelled: bool,
    /// The run's own pairs held it up.
    pub is_disturbed: bool,
}

/// A figure that is made of several rows has the marks of all.
impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            is_modelled: self.is_modelled || other.is_modelled,
            is_disturbed: self.is_disturbed || other.is_disturbed,
        }
    }
}

impl FromIterator<Self> for Marks {
    fn from_iter<I: IntoIterator<Item = Self>>(marks: I) -> Self {
        marks.into_iter().fold(Self::default(), Self::bitor)
    }
}

/// What follows a name, with the space before it.
impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            self.is_modelled.then_some("modelled"),
            self.is_disturbed.then_some("disturbed"),
        ];
        match words {
            [None, None] => Ok(()),
            _ => write!(f, " ({})", words.iter().flatten().join(", ")),
        }
    }
}
