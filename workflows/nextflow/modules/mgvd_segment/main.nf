process MGVD_SEGMENT {
    tag "${meta.id} ${shard}/${shards}"
    label 'process_medium'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(smooth), val(shard), val(shards)

    output:
    tuple val(meta), path("*.segments.parquet"), val(shard), emit: segments
    tuple val("${task.process}"), val('cnveyor'), eval("mgvd-segment --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    mgvd-segment \\
        ${smooth} \\
        --shard ${shard}/${shards} \\
        -o ${prefix}.${shard}.segments.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.${shard}.segments.parquet
    """
}
