//! The outputs for one sample, or for a case and its control.

mod closeup;
mod depth;
mod figure;
mod overview;
mod page;
mod quality;
mod track;

pub use figure::write_figure;
pub use page::write_page;
pub use quality::write_multiqc;
pub use track::{track, usual_ploidy};
