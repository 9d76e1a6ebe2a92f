//! The k-means of Table 4, with a start that leaves nothing to chance.

use super::lanes::{or_zero, presence, sum_pairs};

/// The cluster of a sample without a value.
pub const NO_CLUSTER: u8 = u8::MAX;
/// Missing values void the proof that the loop ends.
const MOST_ROUNDS: usize = 100;

/// Clusters the samples, which are the columns of `rows`, and numbers the clusters from the lowest start.
///
/// The starts are evenly spaced in the order of `levels`: for k = 3, the lowest, median and highest sample.
pub fn clusters(rows: &[f32], levels: &[f32], k: usize) -> Vec<u8> {
    let samples = levels.len();
    let mut order: Vec<_> = (0..samples).filter(|&sample| !levels[sample].is_nan()).collect();
    order.sort_unstable_by(|&a, &b| levels[a].total_cmp(&levels[b]).then(a.cmp(&b)));
    let mut assigned = vec![NO_CLUSTER; samples];
    if order.is_empty() {
        return assigned;
    }
    // Each cluster's members, as a row of ones and zeros.
    let mut members = vec![0.0; k * samples];
    for cluster in 0..k {
        members[cluster * samples + order[cluster * (order.len() - 1) / (k - 1)]] = 1.0;
    }
    let mut centroids = vec![0.0; k * rows.len() / samples];
    let (mut distances, mut least, mut nearest) = (vec![0.0; samples], vec![0.0; samples], assigned.clone());
    for _ in 0..MOST_ROUNDS {
        least.fill(f32::INFINITY);
        let groups = members.chunks_exact(samples).zip(centroids.chunks_exact_mut(rows.len() / samples));
        for (cluster, (members, centroid)) in groups.enumerate() {
            distances.fill(0.0);
            for (row, centre) in rows.chunks_exact(samples).zip(centroid) {
                let count = sum_pairs(row, members, |value, member| presence(value) * member);
                if count > 0.0 {
                    *centre = sum_pairs(row, members, |value, member| or_zero(value) * member) / count;
                }
                for (distance, value) in distances.iter_mut().zip(row) {
                    *distance += or_zero((value - *centre) * (value - *centre));
                }
            }
            for ((least, nearest), &distance) in least.iter_mut().zip(&mut nearest).zip(&distances) {
                (*least, *nearest) = if distance < *least { (distance, cluster as u8) } else { (*least, *nearest) };
            }
        }
        if order.iter().all(|&sample| assigned[sample] == nearest[sample]) {
            break;
        }
        members.fill(0.0);
        for &sample in &order {
            assigned[sample] = nearest[sample];
            members[usize::from(nearest[sample]) * samples + sample] = 1.0;
        }
    }
    assigned
}

/// The mean level of each cluster; NaN for an empty one.
pub fn centroid_levels(levels: &[f32], clusters: &[u8]) -> Vec<f32> {
    let mut totals = Vec::new();
    for (level, &cluster) in levels.iter().zip(clusters).filter(|(_, cluster)| **cluster != NO_CLUSTER) {
        let cluster = usize::from(cluster);
        totals.resize(totals.len().max(cluster + 1), (0.0, 0.0));
        totals[cluster] = (totals[cluster].0 + level, totals[cluster].1 + 1.0);
    }
    totals.into_iter().map(|(sum, count)| sum / count).collect()
}

/// The level of the normal cluster. That is the one nearest to zero, for most samples may carry a common variant.
pub fn normal_level(centroid_levels: &[f32]) -> f32 {
    centroid_levels.iter().copied().min_by(|a, b| a.abs().total_cmp(&b.abs())).map_or(0.0, or_zero)
}
