#!/usr/bin/env nextflow

// Copy number variants for the samples of a sheet. See docs/workflows.md.

include { CNVEYOR_SHEET } from './modules/cnveyor/sheet/main'
include { DEPTH         } from './modules/depth/main'
include { SAMPLES       } from './subworkflows/samples'
include { COHORT        } from './subworkflows/cohort'

// Nextflow writes a staged file's path into a shell script, and does not escape these characters there.
def stageable(path) {
    def found = path.toString().find(/[$*?\[\]{}\p{Cntrl}]/)
    if (found) {
        error("The path ${path} has '${found}', which a shell would expand; link to the file under a plainer name")
    }
    if (!path.exists()) {
        error("${path}: no such file")
    }
    return path
}

def given(name) {
    return name ? stageable(file(name.toString(), glob: false)) : []
}

// The indexes that lie beside a file, as x.bam.bai or x.bai.
def indexes(path, kinds) {
    def names = path ? kinds.collectMany { kind -> ["${path.name}.${kind}", "${path.baseName}.${kind}"] } : []
    return names.unique().collect { name -> path.resolveSibling(name.toString()) }.findAll { index -> index.exists() }
}

def checkParams() {
    if (!params.input) {
        error('Give a sample sheet: --input samples.csv')
    }
    if (!(params.mode in ['samples', 'cohort', 'both'])) {
        error('--mode must be samples, cohort or both')
    }
    if (!(params.shards.toString() ==~ /[1-9][0-9]{0,3}/)) {
        error('--shards must be from 1 to 9999')
    }
    def unknown = params.keySet() - ['input', 'outdir', 'mode', 'reference', 'exclude', 'shards', 'container', 'array_size']
    if (unknown) {
        log.warn("Ignoring the parameters ${unknown}")
    }
}

workflow {
    checkParams()
    def sheet = given(params.input)
    def fasta = given(params.reference)
    def reference = [[id: 'reference'], fasta, indexes(fasta, ['fai', 'gzi'])]
    def exclude = [[id: 'exclude'], given(params.exclude)]

    CNVEYOR_SHEET([[id: 'samples'], sheet])
    CNVEYOR_SHEET.out.log.subscribe { _meta, text -> log.info(text.text.trim()) }
    def rows = CNVEYOR_SHEET.out.clean.map { _meta, clean -> clean.splitCsv(header: true, sep: '\t') }

    // Every input is found before the first is read.
    def reads = rows.flatMap { all ->
        all.findAll { row -> row.called == 'yes' || params.mode != 'cohort' }.collect { row ->
            def path = row.input.contains('://') ? given(row.input) : stageable(sheet.resolveSibling(row.input))
            // A file that is only a control keeps its own name, which the VCF's header gives.
            [[id: row.sample], path, indexes(path, ['bai', 'csi', 'crai']), row.called == 'yes' ? row.sample : '']
        }
    }
    DEPTH(reads, reference)

    def depths = DEPTH.out.depth.map { meta, depth -> [meta.id, depth] }
    def called = rows.map { all -> all.findAll { row -> row.called == 'yes' } }

    if (params.mode != 'cohort') {
        def samples = called
            .flatMap { all -> all.collect { row -> [row.sample, row] } }
            .join(depths)
            .map { _id, row, depth -> [row.control, row, depth] }
            .combine(depths.mix(channel.of(['.', []])), by: 0)
            .map { _id, row, depth, control -> [[id: row.sample], depth, control, row.sex == '.' ? '' : row.sex] }
        SAMPLES(samples, reference, exclude, params.shards as Integer)
    }
    if (params.mode != 'samples') {
        // In the order of the sheet, not the order in which the jobs ended.
        def members = called
            .flatMap { all -> all.withIndex().collect { row, place -> [row.sample, place] } }
            .join(depths)
            .toSortedList { a, b -> a[1] <=> b[1] }
            .filter { all -> all }
            .map { all -> [[id: 'cohort'], all.collect { member -> member[2] }] }
        COHORT(members.combine(CNVEYOR_SHEET.out.clean.map { _meta, clean -> clean }), reference, exclude, params.shards as Integer)
    }

    channel.topic('versions')
        .map { process, tool, version -> "\"${process}\": {${tool}: \"${version}\"}".toString() }
        .unique()
        .collectFile(name: 'versions.yml', storeDir: params.outdir, newLine: true, sort: true)
}
