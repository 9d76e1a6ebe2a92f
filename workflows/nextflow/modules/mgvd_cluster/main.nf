process MGVD_CLUSTER {
    tag "${meta.id} ${shard}"
    label 'process_medium'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(smooth), path(segments), val(shard)

    output:
    tuple val(meta), path("*.clusters.parquet"), emit: clusters
    tuple val("${task.process}"), val('cnveyor'), eval("mgvd-cluster --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    mgvd-cluster \\
        ${smooth} \\
        ${segments} \\
        -o ${prefix}.${shard}.clusters.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.${shard}.clusters.parquet
    """
}
