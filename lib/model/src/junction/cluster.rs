//! Groups the observations that agree, and places the ends of each group.

use std::ops::RangeInclusive;

use super::evidence::Clip;
use super::observation::{Observation, SLACK_BP};
use super::{Junction, MIN_JUMP_BP};
use crate::genome::Span;

/// Bounds the work in a pile-up, where any number of clusters would be open.
const MAX_OPEN_CLUSTERS: usize = 64;

/// A junction, not yet rated, and the least number of molecules behind it.
pub(super) struct Candidate {
    pub junction: Junction,
    pub molecules: u32,
}

struct Cluster {
    members: Vec<Observation>,
    last_exit: i64,
    /// Sums for the precision-weighted mean of the jumps.
    weighted_jumps: f64,
    precision: f64,
}

impl Cluster {
    fn new(first: Observation) -> Self {
        let mut cluster = Self { members: Vec::new(), last_exit: i64::MAX, weighted_jumps: 0.0, precision: 0.0 };
        cluster.add(first);
        cluster
    }

    fn add(&mut self, observation: Observation) {
        let precision = (observation.jump_sd_bp as f64).powi(-2);
        self.weighted_jumps += precision * observation.jump_bp as f64;
        self.precision += precision;
        self.last_exit = self.last_exit.min(observation.exit + observation.reach_bp + 4 * SLACK_BP);
        self.members.push(observation);
    }

    fn jump_bp(&self) -> f64 {
        self.weighted_jumps / self.precision
    }

    /// Whether `jump_bp`, known to within `sd_bp`, could be this cluster's.
    fn allows(&self, jump_bp: i64, sd_bp: i64) -> bool {
        (jump_bp as f64 - self.jump_bp()).powi(2) <= 16.0 * ((sd_bp * sd_bp) as f64 + 1.0 / self.precision)
    }

    /// The exit, the entry, their uncertainty, and the clipped reads that fix them.
    fn ends(&self, clips: &[Clip]) -> (i64, i64, i64, u32) {
        let mut exact: Vec<_> = self.members.iter().filter(|member| member.reach_bp == 0).collect();
        exact.sort_by_key(|member| (member.jump_bp, member.exit));
        if let Some(middle) = exact.get(exact.len() / 2) {
            return (middle.exit, middle.entry, 0, 0);
        }
        let contig = self.members[0].contig;
        let after = self.members.iter().fold(i64::MIN, |exit, member| exit.max(member.exit));
        let before = self.members.iter().fold(i64::MAX, |entry, member| entry.min(member.entry));
        let reach = (self.last_exit - after).max(0);
        let exit = commonest_clip(clips, true, contig, after - SLACK_BP..=after + reach, after);
        let entry = commonest_clip(clips, false, contig, before - reach..=before + SLACK_BP, before);
        // The reads nearest to the junction leave a gap that shrinks as they grow in number.
        let widest = reach / (1 + self.members.len() as i64);
        let unread = (before - after - self.jump_bp() as i64).clamp(0, 2 * widest);
        match exit.zip(entry).filter(|(exit, entry)| self.allows(entry.0 - exit.0, SLACK_BP)) {
            Some((exit, entry)) => (exit.0, entry.0, 0, exit.1 + entry.1),
            None => {
                let (exit, entry) =
                    (exit.map_or(after + unread / 2, |c| c.0), entry.map_or(before - unread / 2, |c| c.0));
                (exit, entry, SLACK_BP / 2 + widest, 0)
            }
        }
    }

    fn candidate(&self, clips: &[Clip]) -> Option<Candidate> {
        let (exit, entry, uncertainty_bp, clipped) = self.ends(clips);
        let splits = self.members.iter().filter(|member| member.reach_bp == 0).count() as u32;
        let pairs = self.members.len() as u32 - splits;
        let (start, end) = (u32::try_from(exit.min(entry)).ok()?, u32::try_from(exit.max(entry)).ok()?);
        let junction = Junction {
            span: Span { contig: self.members[0].contig as usize, start, end },
            is_gain: entry < exit,
            pairs,
            split_reads: splits + clipped,
            uncertainty_bp: uncertainty_bp as u32,
            ppm: 0,
        };
        // One chimeric molecule can give both a pair and a split read.
        ((entry - exit).abs() >= MIN_JUMP_BP).then_some(Candidate { junction, molecules: pairs.max(splits) })
    }
}

/// The position in `range` where most reads are clipped, and how many. A lone clip counts only at `bound`.
fn commonest_clip(
    clips: &[Clip],
    is_exit: bool,
    contig: u32,
    range: RangeInclusive<i64>,
    bound: i64,
) -> Option<(i64, u32)> {
    let key = |clip: &Clip| (clip.is_exit, clip.contig, i64::from(clip.position));
    let rest = &clips[clips.partition_point(|clip| key(clip) < (is_exit, contig, *range.start()))..];
    let within = &rest[..rest.partition_point(|clip| key(clip) <= (is_exit, contig, *range.end()))];
    let stacks = within
        .chunk_by(|a, b| a.position == b.position)
        .map(|stack| (i64::from(stack[0].position), stack.len() as u32));
    stacks.filter(|&(position, count)| count > 1 || position == bound).max_by_key(|&(_, count)| count)
}

/// Sweeps sorted observations from left to right.
pub(super) fn cluster(observations: Vec<Observation>, clips: &[Clip]) -> Vec<Candidate> {
    let (mut open, mut candidates) = (Vec::<Cluster>::new(), Vec::new());
    for observation in observations {
        let is_passed = |cluster: &mut Cluster| {
            cluster.members[0].contig != observation.contig || cluster.last_exit < observation.exit
        };
        candidates.extend(open.extract_if(.., is_passed).filter_map(|cluster| cluster.candidate(clips)));
        let fitting = open.iter_mut().filter(|cluster| cluster.allows(observation.jump_bp, observation.jump_sd_bp));
        match fitting.max_by_key(|cluster| cluster.members.len()) {
            Some(cluster) => cluster.add(observation),
            None => open.push(Cluster::new(observation)),
        }
        if open.len() > MAX_OPEN_CLUSTERS {
            let smallest = (0..open.len()).min_by_key(|&i| open[i].members.len()).unwrap_or(0);
            open.remove(smallest);
        }
    }
    candidates.extend(open.iter().filter_map(|cluster| cluster.candidate(clips)));
    candidates
}
