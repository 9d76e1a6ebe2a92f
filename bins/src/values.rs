//! Parsers of flag values. What they refuse is bad usage.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use cnveyor_model::limits::CONTIG_BP;

/// A number within `range`.
pub fn between(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse().ok().filter(|value| range.contains(value)).ok_or(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        ))
    }
}

/// A positive number of bases, such as `500000`, `500kb` or `0.5Mb`.
pub fn bases(text: &str) -> Result<u32, String> {
    let lower = text.to_ascii_lowercase();
    let bare = lower.trim_end_matches("bp").trim_end_matches('b');
    let scaled = [('k', 1e3), ('m', 1e6), ('g', 1e9)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((bare.strip_suffix(suffix)?, unit)));
    let (number, unit) = scaled.unwrap_or((bare, 1.0));
    let length =
        number.parse::<f64>().ok().map(|number| number * unit).filter(|length| (length - length.round()).abs() < 1e-3);
    let length = length.filter(|length| (1.0..=CONTIG_BP.into()).contains(length));
    length
        .map(|length| length.round() as u32)
        .ok_or(format!("expected from 1 to {CONTIG_BP} bases, such as 500000 or 500kb"))
}

/// One of some words, each standing for a value that knows nothing of the command line.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let find = |word: String| {
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&word)).expect("clap has checked it").1
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(find)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lengths_take_a_unit() {
        assert_eq!(
            ["100", "100bp", "2.5kb", "0.1Mb", "1G"].map(|text| super::bases(text).unwrap()),
            [100, 100, 2500, 100_000, 1_000_000_000]
        );
        assert!(["0", "0.5", "-3", "nan", "3Gb", "kb"].iter().all(|text| super::bases(text).is_err()));
    }
}
