//! Reads a stream in batches, works on them on all threads, and takes the results in the stream's order.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow};

/// Each thread makes its own `state`, then takes turns to `read`. The first error in the stream's order is returned.
pub fn in_order<S, B, R: Send>(
    read: impl FnMut() -> Result<Option<B>> + Send,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, B) -> Result<R> + Sync,
    commit: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let reader = Mutex::new((read, 0usize));
    let committer = Mutex::new((commit, 0usize, BTreeMap::new()));
    let stopped = AtomicBool::new(false);
    let poisoned = || anyhow!("another thread failed");
    let results = rayon::broadcast(|_| {
        let mut state = state();
        loop {
            let (index, batch) = {
                let (read, count) = &mut *reader.lock().map_err(|_| poisoned())?;
                let Some(batch) = (!stopped.load(Ordering::Relaxed)).then(read).and_then(Result::transpose) else {
                    stopped.store(true, Ordering::Relaxed);
                    return Ok(());
                };
                stopped.fetch_or(batch.is_err(), Ordering::Relaxed);
                *count += 1;
                (*count - 1, batch)
            };
            let result = batch.and_then(|batch| work(&mut state, batch));
            let (commit, next, waiting) = &mut *committer.lock().map_err(|_| poisoned())?;
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(next) {
                result.and_then(&mut *commit).inspect_err(|_| stopped.store(true, Ordering::Relaxed))?;
                *next += 1;
            }
        }
    });
    results.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    #[test]
    fn results_come_in_order_up_to_the_first_error() {
        let (mut numbers, mut seen) = (0..1000, Vec::new());
        let work = |(): &mut (), n: i32| {
            ensure!(n < 700, "at {n}");
            Ok(n)
        };
        let commit = |n| {
            seen.push(n);
            Ok(())
        };
        assert_eq!(in_order(|| Ok(numbers.next()), || (), work, commit).unwrap_err().to_string(), "at 700");
        assert!(seen.into_iter().eq(0..700));
    }
}
