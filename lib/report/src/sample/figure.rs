//! One region of a sample, as SVG.

use std::io::Write;

use anyhow::{Result, ensure};
use cnveyor_model::calls::Calls;
use cnveyor_model::genome::Span;
use cnveyor_model::prior::Prior;
use cnveyor_model::stats::quantile;

use super::closeup::{Closeup, bins_over};
use crate::Gene;
use crate::figure::{Figure, GAIN, GREY, INK, LOSS, MASKED, colour, region_name};

const BINS: u32 = 700;
const INTERVAL_OPACITY: f64 = 0.2;

/// Draws the depth, passing calls, posterior, junctions and genes of `view`.
pub fn write_figure(sink: &mut impl Write, prior: &Prior, calls: &Calls, genes: &[Gene], view: Span) -> Result<()> {
    let (plan, contig) = (&prior.plan, &prior.plan.layout.contigs[view.contig].name);
    let region = region_name(contig, &view);
    ensure!(plan.is_targeted(&view), "{region} is outside the regions that were called");
    ensure!(!plan.layout.overlapping(&view).is_empty(), "the sample has no depth in {region}");
    let near = Closeup::new(prior, &calls.track, bins_over(plan, view, BINS), BINS);
    let passing: Vec<_> = calls.calls.iter().filter(|call| call.passes() && call.span.overlap_bp(&view) > 0).collect();
    let against = plan.control.as_ref().map_or(String::new(), |control| format!(" against {control}"));
    let mut figure = Figure::new(view, &format!("{}{against}, {region}", plan.sample), 0);

    let mut levels: Vec<_> = near.centicopies.iter().flatten().map(|&value| value as f32 / 100.0).collect();
    let highest = passing.iter().map(|call| call.copies as f32).chain(quantile(&mut levels, 0.99)).fold(3.0, f32::max);
    let depth = figure.panel("Copy number", (highest + 0.5).ceil() as u32, 190.0);
    for &(start, end, _) in &near.masked {
        figure.bar((start, end), (depth.top, depth.bottom), MASKED, 1.0);
    }
    for &(start, end, ploidy) in &near.expected {
        let y = depth.y(ploidy.into());
        figure.line([figure.x(start), y, figure.x(end), y], INK, 0.8);
    }
    for (index, value) in near.centicopies.iter().enumerate().filter_map(|(index, value)| Some((index, (*value)?))) {
        let bin = near.bins.bin(index);
        figure.dot(figure.x(bin.start.midpoint(bin.end)), depth.y(f64::from(value) / 100.0), GREY);
    }
    for call in passing {
        let (y, colour) = (depth.y(call.copies), colour(call.is_gain()));
        for interval in [call.start_interval, call.end_interval] {
            figure.bar(interval, (y - 14.0, y + 14.0), colour, INTERVAL_OPACITY);
        }
        figure.bar((call.span.start, call.span.end), (y - 1.75, y + 1.75), colour, 1.0);
    }

    let posterior = figure.panel("Posterior (%)", 100, 60.0);
    for &(from, to, loss, gain) in &near.posterior {
        for (percent, colour) in [(loss, LOSS), (gain, GAIN)] {
            let height = (posterior.y(percent.into()), posterior.bottom);
            figure.bar((view.start + from, view.start + to), height, colour, 1.0);
        }
    }
    for &(start, end, is_gain, pairs, split_reads) in &near.junctions {
        let y = figure.lane(24.0) + 20.0;
        figure.bar((start, end), (y - 0.75, y + 0.75), colour(is_gain), 1.0);
        [start, end].into_iter().for_each(|at| figure.bar((at, at), (y - 4.0, y + 4.0), colour(is_gain), 1.0));
        let (x, anchor) =
            if start < view.start.midpoint(view.end) { (figure.x(start), "start") } else { (figure.x(end), "end") };
        figure.label(x, y - 6.0, &format!("Junction: {pairs} pairs, {split_reads} split reads"), anchor);
    }
    figure.genes(genes);
    let depth_key = format!("Corrected depth in {} bins", crate::words::bases(near.bins.step.into()));
    let key = [
        (depth_key.as_str(), GREY, 1.0),
        ("Loss", LOSS, 1.0),
        ("Gain", GAIN, 1.0),
        ("95% credible interval of an end", LOSS, INTERVAL_OPACITY),
        ("Masked", MASKED, 1.0),
    ];
    figure.write(sink, contig, &key)
}
