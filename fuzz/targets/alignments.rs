//! BAM records, BGZF blocks, CRAM containers and SAM lines, through to junctions.

#![no_main]

use std::io::{Cursor, Write};
use std::path::Path;

use cnveyor_formats::alignments::Reader;
use cnveyor_formats::input::Input;
use cnveyor_model::depth::{Rules, Tally};
use noodles_bgzf::io::writer::{Builder, CompressionLevel};

fn count(mut bytes: Vec<u8>) -> anyhow::Result<()> {
    // Plain BAM is wrapped here, for a mutation would otherwise stop at a block's checksum.
    if bytes.starts_with(b"BAM") {
        let mut writer = Builder::default().set_compression_level(CompressionLevel::NONE).build_from_writer(Vec::new());
        bytes.chunks(300).try_for_each(|block| writer.write_all(block).and_then(|()| writer.flush()))?;
        bytes = writer.finish()?;
    }
    let reader = Reader::new(Input::from_reader(Path::new("input"), Cursor::new(bytes))?)?;
    let (_, groups) = reader.header.choose(None, &mut Vec::new())?;
    // Wide windows keep a header of long contigs from taking the memory that it rightly would.
    let longest = reader.header.contigs.iter().map(|contig| contig.length).max().unwrap_or(0);
    let rules = Rules::new(reader.header.contigs.clone(), 100 + longest / 1000, true)?;
    let mut tally = Tally::new(&rules);
    reader.count(&rules, &groups, &mut tally, &|_| ())?;
    tally.finish(&rules, String::new(), Default::default()).map(drop)
}

libfuzzer_sys::fuzz_target!(
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(),
    |bytes: &[u8]| drop(count(bytes.to_vec()))
);
