//! The choices that fix the model.

use serde::{Deserialize, Serialize};

/// The likelihood of a segment, and the rule that makes calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Model {
    #[default]
    Counts,
    Published,
}

/// The paper's two measures of depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    #[default]
    SummingUp,
    RepresentativePosition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub model: Model,
    /// For the published model.
    pub measure: Measure,
    pub section_bp: u32,
    /// The prior probability of a breakpoint between two windows. `None` scales a rate per base to the window.
    pub lambda: Option<f64>,
    /// The number of states. `None` takes the model's own.
    pub states: Option<u8>,
    /// For the published model: a window is called above this Bayes factor.
    pub bayes_factor: f64,
    pub junctions: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (model, measure) = Default::default();
        Self { model, measure, section_bp: 500_000, lambda: None, states: None, bayes_factor: 20.0, junctions: true }
    }
}

impl Settings {
    /// The prior probability of a breakpoint between two windows of this width, in a sample that shows so many steps.
    pub(super) fn lambda_for(&self, window_bp: u32, steps_per_bp: f64, rarity: f64) -> f64 {
        // Artefacts alone make about 2e-6 steps a base in a real genome.
        let per_base =
            if self.model == Model::Counts { (steps_per_bp - 2e-6).clamp(2e-6 * rarity, 2e-5) } else { 1e-7 };
        self.lambda.unwrap_or((per_base * f64::from(window_bp)).min(0.01))
    }
}
