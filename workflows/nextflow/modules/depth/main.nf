process DEPTH {
    tag "${meta.id}"
    label 'process_medium'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(reads, stageAs: 'input/*'), path(index, stageAs: 'input/*'), val(sample)
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fai, stageAs: 'reference/*')

    output:
    tuple val(meta), path("*.depth.parquet"), emit: depth
    tuple val("${task.process}"), val('cnveyor'), eval("depth --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def named = sample ? "--sample-name '${sample.replace("'", "'\\''")}'" : ''
    def reference = fasta ? "--reference ${fasta}" : ''
    """
    depth \\
        ${reads} \\
        ${reference} \\
        ${named} \\
        -o ${prefix}.depth.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.depth.parquet
    """
}
