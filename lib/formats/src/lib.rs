//! Every file format that cnveyor reads or writes. An error from here names its file.

pub mod bed;
pub mod cohort;
pub mod input;
pub mod output;
pub mod sheet;
pub mod table;
pub mod text;
pub mod vcf;
