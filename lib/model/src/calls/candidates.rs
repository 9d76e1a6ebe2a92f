//! Cuts the marginal posterior into the stretches that may become calls.

use std::ops::Range;

use crate::likelihood::{MAX_STATES, States};
use crate::posterior::{DRAWS, Step};
use crate::prior::{Model, Plan, Tracks};
use crate::ranges::stretches_where;

/// Lower peaks are not reported, even as filtered calls.
const MIN_PEAK: f64 = 0.15;
/// A change of copy number within an event splits it only if both sides are this long and this certain.
const MIN_PART_WINDOWS: usize = 20;
const MIN_PART_PROBABILITY: f64 = 0.9;
/// A call does not run across more masked bases than this, unless it is longer still on both sides.
const MAX_MASKED_BP: u32 = 50_000;
/// Two parts with one copy number are one event if the usable windows between them are this few for the shorter.
const MAX_GAP_SHARE: f64 = 0.1;

/// Windows that go in one direction.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub rows: Range<usize>,
    pub is_gain: bool,
    /// Windows times draws in each state of that direction.
    mass: [f64; MAX_STATES],
}

impl Candidate {
    fn new(steps: &[Step], states: &States, is_gain: bool) -> Self {
        let mass = std::array::from_fn(|state| {
            let draws = steps.iter().map(|step| step.rows.len() as f64 * f64::from(step.draws[state]));
            if states.goes(state, is_gain) { draws.sum() } else { 0.0 }
        });
        Self { rows: steps[0].rows.start..steps[steps.len() - 1].rows.end, is_gain, mass }
    }

    /// Its likeliest state.
    pub fn state(&self) -> usize {
        (0..MAX_STATES).fold(0, |best, state| if self.mass[state] > self.mass[best] { state } else { best })
    }

    fn absorb(&mut self, next: &Self) {
        self.rows.end = next.rows.end;
        self.mass.iter_mut().zip(next.mass).for_each(|(mass, more)| *mass += more);
    }

    fn stands_alone(&self) -> bool {
        self.rows.len() >= MIN_PART_WINDOWS
            && self.mass[self.state()] >= MIN_PART_PROBABILITY * (self.rows.len() * DRAWS) as f64
    }
}

/// The runs of adjacent steps where `holds` is true.
fn runs(steps: &[Step], holds: impl Fn(&Step) -> bool) -> Vec<&[Step]> {
    let runs = stretches_where(0..steps.len(), |i| holds(&steps[i]));
    runs.flat_map(|run| steps[run].chunk_by(|a, b| a.rows.end == b.rows.start)).collect()
}

/// The runs where the probability is at least half of its local peak. Their ends are the posterior medians.
fn peaks<'a>(steps: &'a [Step], states: &States, is_gain: bool) -> Vec<&'a [Step]> {
    let probability = |step: &Step| step.probability(states, is_gain);
    let peak = |run: &[Step]| run.iter().map(probability).fold(0.0, f64::max);
    let hills =
        runs(steps, |step| probability(step) >= MIN_PEAK / 2.0).into_iter().filter(|hill| peak(hill) >= MIN_PEAK);
    hills
        .flat_map(|hill| {
            let half = peak(hill) / 2.0;
            runs(hill, |step| probability(step) >= half)
        })
        .collect()
}

/// Splits a run where its copy number clearly changes.
fn by_copy_number(run: &[Step], states: &States, is_gain: bool) -> Vec<Candidate> {
    let state = |step: &Step| Candidate::new(std::slice::from_ref(step), states, is_gain).state();
    let mut parts: Vec<_> =
        run.chunk_by(|a, b| state(a) == state(b)).map(|steps| Candidate::new(steps, states, is_gain)).collect();
    let mut kept_stands = parts[0].stands_alone();
    parts.dedup_by(|next, kept| {
        let is_new = kept_stands && next.stands_alone() && next.state() != kept.state();
        kept_stands |= next.stands_alone();
        if !is_new {
            kept.absorb(next);
        }
        !is_new
    });
    parts
}

/// The parts of a candidate between its long masked stretches, without masked ends.
fn between_gaps(candidate: Candidate, plan: &Plan, tracks: &Tracks) -> Vec<Candidate> {
    let usable = stretches_where(candidate.rows.clone(), |row| tracks.is_usable(row));
    let by_run = usable.flat_map(|rows| {
        plan.layout.runs_over(&rows).iter().map(move |run| crate::ranges::intersection(&run.rows, &rows))
    });
    let mut parts: Vec<_> = by_run.map(|rows| Candidate { rows, ..candidate.clone() }).collect();
    parts.dedup_by(|next, kept| {
        let is_near =
            plan.layout.window(next.rows.start).start - plan.layout.window(kept.rows.end - 1).end <= MAX_MASKED_BP;
        kept.rows.end = if is_near { next.rows.end } else { kept.rows.end };
        is_near
    });
    parts
}

fn is_one_event(a: &Candidate, b: &Candidate, plan: &Plan, tracks: &Tracks) -> bool {
    let (left, right) = (plan.layout.span(&a.rows), plan.layout.span(&b.rows));
    let shorter = a.rows.len().min(b.rows.len());
    a.state() == b.state()
        && right.start.saturating_sub(left.end) <= left.length_bp().min(right.length_bp())
        && (a.rows.end..b.rows.start).filter(|&row| tracks.is_usable(row)).count() as f64
            <= MAX_GAP_SHARE * shorter as f64
}

pub(super) fn find(plan: &Plan, tracks: &Tracks, states: &States, steps: &[Step]) -> Vec<Candidate> {
    let in_direction = |is_gain: bool| {
        let is_called = |step: &Step| {
            step.called_state(states, plan.settings.bayes_factor).is_some_and(|s| states.goes(s, is_gain))
        };
        let runs = if plan.settings.model == Model::Published {
            runs(steps, is_called)
        } else {
            peaks(steps, states, is_gain)
        };
        let parts = runs.into_iter().flat_map(|run| by_copy_number(run, states, is_gain));
        let mut joined: Vec<Candidate> = Vec::new();
        for mut part in parts.flat_map(|part| between_gaps(part, plan, tracks)) {
            // A join makes a part longer, which may allow the join before it.
            while let Some(mut last) = joined.pop_if(|last| is_one_event(last, &part, plan, tracks)) {
                last.absorb(&part);
                part = last;
            }
            joined.push(part);
        }
        joined
    };
    [false, true].into_iter().flat_map(in_direction).collect()
}
