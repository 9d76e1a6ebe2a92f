include { MGVD_SMOOTH    } from '../modules/mgvd_smooth/main'
include { MGVD_SEGMENT   } from '../modules/mgvd_segment/main'
include { MGVD_CLUSTER   } from '../modules/mgvd_cluster/main'
include { MGVD_SCORE     } from '../modules/mgvd_score/main'
include { CNVEYOR_REPORT } from '../modules/cnveyor/report/main'

// Zones across a cohort.
workflow COHORT {
    take:
    inputs    // [meta, depth files or one matrix, a table of sexes or []]
    reference // [meta, fasta or [], its indexes]
    exclude   // [meta, BED or []]
    shards    // parallel jobs

    main:
    MGVD_SMOOTH(inputs, exclude)
    MGVD_SEGMENT(MGVD_SMOOTH.out.smooth.flatMap { meta, smooth -> (1..shards).collect { shard -> [meta, smooth, shard, shards] } })
    MGVD_CLUSTER(MGVD_SMOOTH.out.smooth.combine(MGVD_SEGMENT.out.segments, by: 0))
    MGVD_SCORE(MGVD_CLUSTER.out.clusters.groupTuple(size: shards, sort: { part -> part.name }), reference)
    CNVEYOR_REPORT(MGVD_SMOOTH.out.smooth.join(MGVD_SCORE.out.zones))

    emit:
    zones        = MGVD_SCORE.out.zones
    zones_bed    = MGVD_SCORE.out.zones_bed
    carriers_bed = MGVD_SCORE.out.carriers_bed
    copies       = MGVD_SCORE.out.copies
    vcf          = MGVD_SCORE.out.vcf
    html         = CNVEYOR_REPORT.out.html
}
