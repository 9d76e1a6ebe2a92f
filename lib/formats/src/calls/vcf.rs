//! Calls as VCF.

use std::path::Path;

use anyhow::Result;
use cnveyor_model::calls::Call;
use cnveyor_model::prior::Plan;

use super::parquet::Provenance;
use crate::fasta;
use crate::output::Outputs;
use crate::vcf::{self, Header, Record};

const LINES: &str = r#"##FILTER=<ID=PossibleGap,Description="Not one read, and no reference to rule out an assembly gap">
##FILTER=<ID=WeakRatio,Description="Depth is nearer to the background than to the next copy number">
##FILTER=<ID=SingleWindow,Description="One window with reads, and no junction">
##INFO=<ID=PRECISE,Number=0,Type=Flag,Description="Reads fix both ends">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends are estimated">
##INFO=<ID=CIPOS,Number=2,Type=Integer,Description="95% credible interval around POS">
##INFO=<ID=CIEND,Number=2,Type=Integer,Description="95% credible interval around END">
##INFO=<ID=PROB,Number=1,Type=Float,Description="Posterior probability that at least half of the call has its direction">
##INFO=<ID=BF,Number=1,Type=Float,Description="Bayes factor against the background, at most 1e30">
##INFO=<ID=WINDOWS,Number=1,Type=Integer,Description="Windows that are not masked">
##INFO=<ID=PE,Number=1,Type=Integer,Description="Read pairs across the junction">
##INFO=<ID=SR,Number=1,Type=Integer,Description="Split, clipped or gapped reads at the junction">
##INFO=<ID=MOSAIC,Number=0,Type=Flag,Description="Between two whole copy numbers; see CNF">
##INFO=<ID=UNCONVERGED,Number=0,Type=Flag,Description="Sampling stopped at the iteration limit">
##FORMAT=<ID=CNF,Number=1,Type=Float,Description="Copy number by depth, not rounded">
"#;

/// The keys that calls and genotypes share.
const SAMPLE_LINES: &str = r#"##FORMAT=<ID=CNPROB,Number=1,Type=Float,Description="Posterior probability of CN">
##FORMAT=<ID=LOG2,Number=1,Type=Float,Description="Log2 of depth over the expected, at least -8">
##FORMAT=<ID=PLOIDY,Number=1,Type=Integer,Description="Expected copy number">
"#;

/// Writes one sample's records under its header, to which `lines` are added.
pub(super) fn write_records(
    outputs: &mut Outputs,
    path: &Path,
    plan: &Plan,
    lines: &str,
    reference: Option<&Path>,
    mut records: Vec<Record>,
) -> Result<()> {
    let layout = &plan.layout;
    reference
        .map(|reference| fasta::set_bases(reference, &layout.contigs, layout.exact_lengths, &mut records))
        .transpose()?;
    let mut lines = format!("{lines}{SAMPLE_LINES}##cnveyorSex={}\n", plan.karyotype.sex);
    if let Some(control) = &plan.control {
        let control = control.replace(char::is_control, " ");
        lines +=
            &format!("##cnveyorControl=Copy number is relative to {control}, which counts as its expected ploidy\n");
    }
    let header = Header {
        contigs: &layout.contigs,
        exact_lengths: layout.exact_lengths,
        lines: &lines,
        samples: std::slice::from_ref(&plan.sample),
    };
    vcf::write(outputs, path, &header, records)
}

/// The Phred score of a probability, up to what the number of draws can show.
pub(super) fn phred(probability: f64) -> f64 {
    -10.0 * (1.0 - probability).clamp(1e-3, 0.999).log10()
}

fn record((index, call): (usize, &Call)) -> Record {
    let Call { span, probability, bayes_factor, windows, pairs, split_reads, .. } = call;
    let around = |(low, high): (u32, u32), at: u32| {
        format!("{},{}", (i64::from(low.max(1)) - i64::from(at)).min(0), (i64::from(high) - i64::from(at)).max(0))
    };
    let mut info = format!(
        ";{};CIPOS={};CIEND={};PROB={probability:.3};BF={bayes_factor:.2e};WINDOWS={windows};PE={pairs};SR={split_reads}",
        if call.is_precise { "PRECISE" } else { "IMPRECISE" },
        around(call.start_interval, span.start.max(1)),
        around(call.end_interval, span.end),
    );
    info.extend(
        [(call.is_mosaic, ";MOSAIC"), (!call.converged, ";UNCONVERGED")]
            .into_iter()
            .filter_map(|(is, flag)| is.then_some(flag)),
    );
    let Call { copy_number, ploidy, copies, copy_number_probability, log2_ratio, .. } = call;
    let genotype = vcf::genotype(*copy_number, *ploidy, call.is_gain());
    Record {
        span: *span,
        id: format!("cnv{}", index + 1),
        base: b'N',
        is_gain: call.is_gain(),
        quality: Some(phred(*probability)),
        filter: call.filter.name().into(),
        info,
        genotypes: format!(
            "GT:CN:CNF:CNPROB:LOG2:PLOIDY\t{genotype}:{copy_number}:{copies:.2}:{copy_number_probability:.3}:{log2_ratio:.3}:{ploidy}"
        ),
    }
}

pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    plan: &Plan,
    provenance: &Provenance,
    reference: Option<&Path>,
    calls: &[Call],
) -> Result<()> {
    let lines =
        format!("##FILTER=<ID=LowProbability,Description=\"PROB is below {}\">\n{LINES}", provenance.min_probability);
    write_records(outputs, path, plan, &lines, reference, calls.iter().enumerate().map(record).collect())
}
