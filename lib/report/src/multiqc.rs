//! Columns for MultiQC's general table, as its custom content.

use std::io::Write;

use anyhow::Result;
use serde_json::{Map, Value, json};

pub struct Column {
    key: Text,
    title: Text,
    suffix: Text,
    decimals: usize,
    description: Text,
}

type Text = &'static str;

impl Column {
    pub const fn new(key: Text, title: Text, suffix: Text, decimals: usize, description: Text) -> Self {
        Self { key, title, suffix, decimals, description }
    }
}

/// Writes each sample's values, which are in the order of `columns`. Files with the same `id` make one set of columns.
pub fn write<'a, const N: usize>(
    sink: &mut impl Write,
    id: &str,
    columns: &[Column; N],
    samples: impl IntoIterator<Item = (&'a str, [Option<f64>; N])>,
) -> Result<()> {
    let header = |Column { key, title, description, suffix, decimals }: &Column| {
        let format = format!("{{:,.{decimals}f}}");
        json!({*key: {
            "title": title, "description": description, "suffix": suffix, "format": format, "min": 0, "scale": "Blues",
        }})
    };
    let row = |(sample, values): (&str, [Option<f64>; N])| {
        let cell = |(column, value): (&Column, Option<f64>)| {
            Some((column.key.to_owned(), json!((value.filter(|value| value.is_finite())? * 1e4).round() / 1e4)))
        };
        // MultiQC puts a sample's name into its page as HTML.
        let name = sample.replace(|c: char| c.is_control() || "<>".contains(c), "_");
        (name, Value::Object(columns.iter().zip(values).filter_map(cell).collect()))
    };
    let content = json!({
        "id": id,
        "plot_type": "generalstats",
        "headers": columns.iter().map(header).collect::<Vec<_>>(),
        "data": samples.into_iter().map(row).collect::<Map<_, _>>(),
    });
    Ok(writeln!(sink, "{content:#}")?)
}
