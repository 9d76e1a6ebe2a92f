//! The checks of quality that head a report.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    /// There is nothing to measure.
    Unknown,
    Good,
    Caution,
    Poor,
}

impl Grade {
    /// The grade of a measure for which less is better.
    pub fn of(value: f64, caution: f64, poor: f64) -> Self {
        if value >= poor {
            Self::Poor
        } else if value >= caution {
            Self::Caution
        } else {
            Self::Good
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub grade: Grade,
    pub value: String,
    /// What the value means for the calls.
    pub meaning: String,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub grade: Grade,
    pub checks: Vec<Check>,
}

impl Verdict {
    /// The whole is as good as its worst check.
    pub fn new(checks: Vec<Check>) -> Self {
        Self { grade: checks.iter().map(|check| check.grade).fold(Grade::Good, Grade::max), checks }
    }
}
