//! The draws of consecutive sections, read as if they were of one long section.

use std::ops::Range;

use crate::likelihood::States;
use crate::posterior::{self, DRAWS, Life, Posterior, Step};
use crate::prior::{Domain, Plan, Section};
use crate::ranges::{holding, intersection};

pub(super) struct Draws<'a> {
    pub domain: &'a Domain,
    pub states: States,
    sections: &'a [(&'a Section, &'a Posterior)],
}

impl<'a> Draws<'a> {
    pub fn new(plan: &'a Plan, sections: &'a [(&'a Section, &'a Posterior)]) -> Self {
        let domain = &plan.domains[sections[0].0.domain];
        Self { domain, states: States::of(plan, domain), sections }
    }

    /// The sections whose cores hold any of `rows`.
    fn over(&self, rows: &Range<usize>) -> &'a [(&'a Section, &'a Posterior)] {
        &self.sections[holding(self.sections, rows, |(section, _)| &section.core)]
    }

    fn in_cores(sections: &'a [(&'a Section, &'a Posterior)]) -> impl Iterator<Item = Life> {
        sections.iter().flat_map(|(section, posterior)| {
            posterior.lives.iter().map(|life| Life { rows: intersection(&life.rows, &section.core), ..life.clone() })
        })
    }

    /// The marginal posterior, with each window as the section that reports it saw it.
    pub fn steps(&self) -> Vec<Step> {
        self.sections.chunks(1).flat_map(|section| posterior::steps(Self::in_cores(section))).collect()
    }

    /// The probability that at least half of the `usable` windows are in a state that is `wanted`.
    pub fn probability(&self, usable: &[usize], wanted: impl Fn(usize) -> bool) -> f64 {
        let rows = usable[0]..usable[usable.len() - 1] + 1;
        let mut covered = [0; DRAWS];
        let add = |life: Life| {
            if wanted(life.state) && !intersection(&life.rows, &rows).is_empty() {
                let [start, end] =
                    [life.rows.start, life.rows.end].map(|row| usable.partition_point(|&usable| usable < row));
                covered[life.draws].iter_mut().for_each(|windows| *windows += end - start);
            }
        };
        // One section's draws are joint, and those of two are not, so a section that sees it all is asked alone.
        let sections = self.over(&rows);
        let whole =
            sections.iter().filter(|(section, _)| section.rows.start <= rows.start && rows.end <= section.rows.end);
        match whole.max_by_key(|(section, _)| intersection(&section.core, &rows).len()) {
            Some((_, posterior)) => posterior.lives.iter().cloned().for_each(add),
            None => Self::in_cores(sections).for_each(add),
        }
        covered.iter().filter(|&&windows| 2 * windows >= usable.len()).count() as f64 / DRAWS as f64
    }

    /// The 95% credible interval of the start of `rows`, or of their end, as a first and a last row edge.
    pub fn interval(&self, rows: &Range<usize>, is_gain: bool, of_end: bool) -> (usize, usize) {
        let (edge, row) = if of_end { (rows.end, rows.end - 1) } else { (rows.start, rows.start) };
        let lives = self.over(&(row..row + 1)).iter().flat_map(|(_, posterior)| &posterior.lives);
        let mut edges = [None::<usize>; DRAWS];
        for life in
            lives.filter(|life| self.states.goes(life.state, is_gain) && !intersection(&life.rows, rows).is_empty())
        {
            let own = if of_end { life.rows.end } else { life.rows.start };
            let nearest =
                |other: Option<usize>| other.filter(|other| other.abs_diff(edge) < own.abs_diff(edge)).or(Some(own));
            edges[life.draws.clone()].iter_mut().for_each(|other| *other = nearest(*other));
        }
        let mut edges: Vec<_> = edges.into_iter().flatten().collect();
        edges.sort_unstable();
        // Edges are whole windows, and each stands for half a window to either side, which makes up the rest.
        let tail = edges.len() / 25;
        (
            edges.get(tail).map_or(edge, |&low| low.min(edge)),
            edges.iter().rev().nth(tail).map_or(edge, |&high| high.max(edge)),
        )
    }

    pub fn converged(&self, rows: &Range<usize>) -> bool {
        self.over(rows).iter().all(|(_, posterior)| posterior.diagnostics.converged)
    }
}
