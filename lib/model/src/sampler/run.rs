//! Runs two chains on a section until they have converged.

use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::draws::Recorder;
use super::generator;
use super::guide::Guide;
use super::target::Target;
use crate::likelihood::{self, States};
use crate::posterior::{DRAWS_A_CHAIN, Diagnostics, Life, Posterior, Step, steps};
use crate::prior::{Model, Plan, Section, Tracks};
use crate::ranges::intersection;

/// The most by which the chains may differ in any window's probability of a loss or of a gain.
const TOLERANCE: f64 = 0.2;

/// How long to sample. Counts are of steps of each chain, and `None` takes the model's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    pub burn_in: Option<u64>,
    pub check_every: Option<u64>,
    pub max_iterations: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 1, burn_in: None, check_every: None, max_iterations: 300_000 }
    }
}

/// The largest difference between two chains in a window's probability of a direction.
fn disagreement(chains: &[Vec<Life>; 2], states: &States) -> f64 {
    let mut changes = Vec::new();
    for (sign, lives) in [1, -1].into_iter().zip(chains) {
        for life in lives {
            let (direction, draws) = (usize::from(life.state > states.resting), sign * life.draws.len() as i64);
            changes.extend([(life.rows.start, direction, draws), (life.rows.end, direction, -draws)]);
        }
    }
    changes.sort_unstable();
    let mut differences = [0; 2];
    let at_each_boundary = changes.chunk_by(|a, b| a.0 == b.0).map(|changes| {
        changes.iter().for_each(|&(_, direction, draws)| differences[direction] += draws);
        differences[0].abs().max(differences[1].abs())
    });
    at_each_boundary.max().unwrap_or(0) as f64 / DRAWS_A_CHAIN as f64
}

/// The stretches that the paper's rule calls, with their states.
fn published_calls(lives: &[Life], states: &States, threshold: f64) -> Vec<(usize, usize, usize)> {
    let called = |step: Step| Some((step.rows.start, step.rows.end, step.called_state(states, threshold)?));
    let mut calls: Vec<_> = steps(lives.iter().cloned()).into_iter().filter_map(called).collect();
    calls.dedup_by(|next, kept| {
        let continues = (next.0, next.2) == (kept.1, kept.2);
        kept.1 = if continues { next.1 } else { kept.1 };
        continues
    });
    calls
}

/// Adds the junctions whose ends both lie inside the section. `rows` are those of its windows.
fn bound_junctions(target: &mut Target, plan: &Plan, tracks: &Tracks, section: &Section, rows: &[usize]) {
    let span = plan.layout.span(&section.rows);
    let junctions = &tracks.junctions
        [tracks.junctions.partition_point(|j| (j.span.contig, j.span.start) < (span.contig, span.start))..];
    let inside = junctions.iter().take_while(|j| j.span.overlap_bp(&span) > 0).map(|junction| {
        let bounded = plan.layout.nearest(&junction.span);
        let [start, end] = [bounded.start, bounded.end].map(|row| rows.partition_point(|&usable| usable < row));
        // Depth must be able to speak for most of it.
        (0 < start && end < rows.len() && 2 * (end - start) > bounded.len()).then_some((start, end, junction))
    });
    let mut inside: Vec<_> = inside.flatten().collect();
    inside.sort_by_key(|&(start, end, _)| (start, end));
    inside
        .into_iter()
        .for_each(|(start, end, junction)| target.bound(start, end, junction.is_gain, junction.ln_odds()));
}

/// Samples one section. `tracks` must hold its rows.
pub fn sample(plan: &Plan, tracks: &Tracks, section: &Section, settings: &Settings) -> Posterior {
    let domain = &plan.domains[section.domain];
    let (rows, likelihood) = likelihood::over(plan, tracks, domain, section.rows.clone());
    if !rows.iter().any(|row| section.core.contains(row)) {
        return Posterior {
            lives: Vec::new(),
            diagnostics: Diagnostics { iterations: 0, disagreement: 0.0, converged: true },
        };
    }
    let states = States::of(plan, domain);
    let mut target = Target::new(&*likelihood, rows.len(), &states, plan.lambda);
    bound_junctions(&mut target, plan, tracks, section, &rows);
    let guide = Guide::new(&target);

    let is_published = plan.settings.model == Model::Published;
    // The work that a section needs grows with its breakpoints, so a quiet one costs little.
    let round = (rows.len().min(400) + 100) as u64 + (600.0 * guide.expected_breakpoints) as u64;
    let burn_in =
        settings.burn_in.unwrap_or(if is_published { 5000 } else { round / 2 }).min(settings.max_iterations / 2);
    let core = plan.layout.span(&section.core);
    let mut recorders = [0, 1].map(|index| {
        let mut rng = generator(settings.seed, &plan.layout.contigs[core.contig].name, &[core.start.into(), index]);
        let mut chain = Chain::new(&target, &guide, guide.draw_start(&target, &mut rng), rng);
        (0..burn_in).for_each(|_| chain.step());
        Recorder::new(chain, states.resting)
    });
    let (mut iterations, mut last_calls) = (burn_in, None);
    loop {
        let usual = if is_published { 1000 } else { (iterations - burn_in).max(2 * round) };
        let more = settings.check_every.unwrap_or(usual).min(settings.max_iterations - iterations).max(1);
        recorders.iter_mut().for_each(|recorder| recorder.run(more));
        iterations += more;
        let chains = [0, 1].map(|index| {
            let in_rows = |life: Life| Life { rows: rows[life.rows.start]..rows[life.rows.end - 1] + 1, ..life };
            recorders[index].lives(index * DRAWS_A_CHAIN).into_iter().map(in_rows).collect::<Vec<_>>()
        });
        let in_core = chains.each_ref().map(|lives| {
            lives.iter().map(|life| Life { rows: intersection(&life.rows, &section.core), ..life.clone() }).collect()
        });
        let disagreement = disagreement(&in_core, &states);
        let converged = if is_published {
            let calls = Some(published_calls(&in_core.concat(), &states, plan.settings.bayes_factor));
            std::mem::replace(&mut last_calls, calls) == last_calls
        } else {
            disagreement <= TOLERANCE
        };
        if converged || iterations >= settings.max_iterations {
            return Posterior {
                lives: chains.concat(),
                diagnostics: Diagnostics { iterations, disagreement, converged },
            };
        }
    }
}
