//! Every file format that cnveyor reads or writes. An error from here names its file.

pub mod alignments;
pub mod bed;
pub mod bedgraph;
pub mod calls;
pub mod cohort;
mod csi;
pub mod depth;
pub mod depth_table;
pub mod fasta;
pub mod genes;
pub mod input;
mod junctions;
pub mod output;
pub mod part;
mod pipeline;
pub mod prior;
mod scratch;
pub mod sheet;
pub mod table;
pub mod text;
pub mod vcf;
