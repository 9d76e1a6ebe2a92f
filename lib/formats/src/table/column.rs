//! Typed columns, and the checksums of their values.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int32Type, UInt8Type, UInt32Type};
use arrow_array::{Array, ArrayRef, BooleanArray, DictionaryArray, PrimitiveArray, StringArray, UInt32Array};
use arrow_schema::DataType;
use cnveyor_model::layout::Layout;
use cnveyor_model::ranges::intersection;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// A type that a column can hold.
pub trait Cell: Clone + Default + Send + Sync {
    const TYPE: DataType;
    const NULLABLE: bool = false;

    fn to_array(values: Vec<Self>) -> ArrayRef;
    /// The values of an array of [`Cell::TYPE`].
    fn from_array(array: &dyn Array) -> Vec<Self>;
    fn checksum(values: &[Self]) -> u64;
}

macro_rules! number_cells {
    ($($native:ty: $arrow:ty = $name:ident),*) => {$(
        impl Cell for $native {
            const TYPE: DataType = DataType::$name;

            fn to_array(values: Vec<Self>) -> ArrayRef {
                Arc::new(PrimitiveArray::<$arrow>::new(values.into(), None))
            }

            fn from_array(array: &dyn Array) -> Vec<Self> {
                array.as_primitive::<$arrow>().values().to_vec()
            }

            fn checksum(values: &[Self]) -> u64 {
                xxh3_64(bytemuck::cast_slice(values))
            }
        }
    )*};
}

number_cells!(u8: UInt8Type = UInt8, u32: UInt32Type = UInt32);
number_cells!(f32: Float32Type = Float32, f64: Float64Type = Float64);

impl Cell for Option<u32> {
    const TYPE: DataType = DataType::UInt32;
    const NULLABLE: bool = true;

    fn to_array(values: Vec<Self>) -> ArrayRef {
        Arc::new(UInt32Array::from(values))
    }

    fn from_array(array: &dyn Array) -> Vec<Self> {
        array.as_primitive::<UInt32Type>().iter().collect()
    }

    fn checksum(values: &[Self]) -> u64 {
        let present = values.iter().enumerate().filter_map(|(row, value)| Some([row as u32, (*value)?]));
        u32::checksum(&present.flatten().collect::<Vec<_>>())
    }
}

impl Cell for bool {
    const TYPE: DataType = DataType::Boolean;

    fn to_array(values: Vec<Self>) -> ArrayRef {
        Arc::new(BooleanArray::from(values))
    }

    fn from_array(array: &dyn Array) -> Vec<Self> {
        array.as_boolean().values().iter().collect()
    }

    fn checksum(values: &[Self]) -> u64 {
        xxh3_64(bytemuck::cast_slice(values))
    }
}

impl Cell for String {
    const TYPE: DataType = DataType::Utf8;

    fn to_array(values: Vec<Self>) -> ArrayRef {
        Arc::new(StringArray::from(values))
    }

    fn from_array(array: &dyn Array) -> Vec<Self> {
        array.as_string::<i32>().iter().map(|text| text.unwrap_or_default().to_owned()).collect()
    }

    fn checksum(values: &[Self]) -> u64 {
        let mut hasher = Xxh3Default::new();
        for text in values {
            hasher.update(text.as_bytes());
            hasher.update(&[0xff]);
        }
        hasher.digest()
    }
}

/// The checksum of `values`, as text for [`super::identity`].
pub fn digest<T: Cell>(values: &[T]) -> String {
    T::checksum(values).to_string()
}

/// One column of one block.
pub struct Column {
    pub(super) name: String,
    pub(super) array: ArrayRef,
    pub(super) nullable: bool,
    pub(super) checksum: Option<u32>,
}

impl Column {
    pub fn new<T: Cell>(name: &str, values: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        let checksum = Some(T::checksum(&values) as u32);
        Self { name: name.into(), array: T::to_array(values), nullable: T::NULLABLE, checksum }
    }

    /// A text column given as runs of `(label, rows)`. It is for other programs: ours cannot read it back.
    pub fn labels<'a>(name: &str, runs: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let (mut labels, mut keys) = (Vec::new(), Vec::new());
        for (label, rows) in runs {
            keys.resize(keys.len() + rows, labels.len() as i32);
            labels.push(label);
        }
        Self::dictionary(name, labels, keys)
    }

    /// A text column that goes through `labels` a number of times. Like [`Column::labels`], it is for other programs.
    pub fn cycled_labels(name: &str, labels: &[String], times: usize) -> Self {
        let keys = (0..times).flat_map(|_| 0..labels.len() as i32).collect();
        Self::dictionary(name, labels.iter().map(String::as_str).collect(), keys)
    }

    fn dictionary(name: &str, labels: Vec<&str>, keys: Vec<i32>) -> Self {
        let array = DictionaryArray::<Int32Type>::new(keys.into(), Arc::new(StringArray::from(labels)));
        Self { name: name.into(), array: Arc::new(array), nullable: false, checksum: None }
    }
}

/// The `contig`, `start` and `end` columns of some windows.
pub fn window_columns(layout: &Layout, rows: &Range<usize>) -> Vec<Column> {
    let runs = layout.runs_over(rows).iter();
    let contigs = runs.map(|run| (layout.contigs[run.span.contig].name.as_str(), intersection(&run.rows, rows).len()));
    let (starts, ends): (Vec<_>, Vec<_>) =
        layout.windows(rows.clone()).map(|window| (window.start, window.end)).unzip();
    vec![Column::labels("contig", contigs), Column::new("start", starts), Column::new("end", ends)]
}
