process SAMPLE_SECTION {
    tag "${meta.id} ${shard}/${shards}"
    label 'process_low'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(prior), val(shard), val(shards)

    output:
    tuple val(meta), path("*.part.parquet"), emit: part
    tuple val("${task.process}"), val('cnveyor'), eval("sample-section --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    sample-section \\
        ${prior} \\
        --shard ${shard}/${shards} \\
        -o ${prefix}.${shard}.part.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.${shard}.part.parquet
    """
}
