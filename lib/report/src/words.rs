//! Numbers as a reader would say them.

/// A length to two significant digits, such as `2.5 kb`.
pub fn bases(length_bp: f64) -> String {
    let (value, unit) = match length_bp {
        995e6.. => (length_bp / 1e9, "Gb"),
        995e3.. => (length_bp / 1e6, "Mb"),
        995.0.. => (length_bp / 1e3, "kb"),
        _ => (length_bp, "bp"),
    };
    let rounded = format!("{value:.1e}").parse().unwrap_or(value);
    format!("{rounded} {unit}")
}

/// A share, with a decimal where it is small.
pub fn percent(share: f64) -> String {
    if (0.995..1.0).contains(&share) {
        return "over 99%".into();
    }
    format!("{:.*}%", usize::from(share > 0.0 && share < 0.0995), 100.0 * share)
}

/// A whole number with commas between its thousands.
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_and_take_a_unit() {
        assert_eq!([123.0, 999.0, 2549.0, 12_345_678.0].map(bases), ["120 bp", "1 kb", "2.5 kb", "12 Mb"]);
        assert_eq!([0.0, 0.0123, 0.456, 0.999].map(percent), ["0%", "1.2%", "46%", "over 99%"]);
        assert_eq!([12, 1_002_030].map(grouped), ["12", "1,002,030"]);
    }
}
