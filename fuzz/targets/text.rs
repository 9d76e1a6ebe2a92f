//! Every text format, each given the same bytes.

#![no_main]

use std::path::Path;

use cnveyor_formats::cohort::{matrix, thresholds};
use cnveyor_formats::input::Input;
use cnveyor_formats::text::Text;
use cnveyor_formats::{bed, depth_table, fasta, genes, sheet, vcf};
use cnveyor_model::genome::{Contig, Span};
use cnveyor_model::layout::Layout;

fn read_all(path: &Path) -> anyhow::Result<()> {
    let contigs = vec![Contig { name: "c".into(), length: 250 }];
    drop(depth_table::read_depth(Input::open(path)?, None, depth_table::Reading { values: None, window_bp: Some(100_000) }));
    drop(matrix::read(Input::open(path)?, &Default::default(), path));
    drop(sheet::read(Text::open(path)?, |input| Ok(input.into())));
    drop((bed::read(path), vcf::read_variants(path), genes::read(path), thresholds::read(path, &contigs)));
    fasta::composition(path, &Layout::new(contigs, true, 100, &[Span { contig: 0, start: 0, end: 250 }])?, &[]).map(drop)
}

libfuzzer_sys::fuzz_target!(
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(),
    |bytes: &[u8]| {
        let path = std::env::temp_dir().join(format!("cnveyor-fuzz-{}", std::process::id()));
        std::fs::write(&path, bytes).unwrap();
        drop(read_all(&path));
    }
);
