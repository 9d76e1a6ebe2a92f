//! Progress bars, which are drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that counts to `total` (or just counts, if that is unknown), and clears itself when dropped.
pub fn bar(label: &'static str, total: Option<u64>) -> ProgressBar {
    if !log::log_enabled!(log::Level::Info) {
        return ProgressBar::hidden();
    }
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{msg} {wide_bar} {percent}% ({eta} left)"),
        None => (ProgressBar::no_length(), "{msg} {spinner} {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}
