include { PRIOR          } from '../modules/prior/main'
include { SAMPLE_SECTION } from '../modules/sample_section/main'
include { MERGE_SECTIONS } from '../modules/merge_sections/main'
include { CNVEYOR_REPORT } from '../modules/cnveyor/report/main'

// Calls for each sample, alone or against its control.
workflow SAMPLES {
    take:
    samples   // [meta, depth, the control's depth or [], sex or '']
    reference // [meta, fasta or [], its indexes]
    exclude   // [meta, BED or []]
    shards    // parallel jobs for each sample

    main:
    PRIOR(samples, exclude)
    SAMPLE_SECTION(PRIOR.out.prior.flatMap { meta, prior -> (1..shards).collect { shard -> [meta, prior, shard, shards] } })

    // With the size known, a sample is merged as soon as its own parts are there.
    parts = SAMPLE_SECTION.out.part.groupTuple(size: shards, sort: { part -> part.name })
    MERGE_SECTIONS(PRIOR.out.prior.join(parts), reference)
    CNVEYOR_REPORT(PRIOR.out.prior.join(MERGE_SECTIONS.out.calls))

    emit:
    calls = MERGE_SECTIONS.out.calls
    vcf   = MERGE_SECTIONS.out.vcf
    bed   = MERGE_SECTIONS.out.bed
    seg   = MERGE_SECTIONS.out.seg
    html  = CNVEYOR_REPORT.out.html
}
