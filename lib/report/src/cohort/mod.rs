//! The outputs for a cohort.

mod figure;
mod page;
mod profile;
mod quality;

pub use figure::write_figure;
pub use page::write_page;
pub use quality::write_multiqc;
