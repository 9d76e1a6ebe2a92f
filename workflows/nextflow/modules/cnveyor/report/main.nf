process CNVEYOR_REPORT {
    tag "${meta.id}"
    label 'process_single'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(signal), path(calls)

    output:
    tuple val(meta), path("*.html"), emit: html
    tuple val(meta), path("*_mqc.json"), emit: multiqc
    tuple val(meta), path("*.copies.bedgraph"), emit: track, optional: true
    tuple val("${task.process}"), val('cnveyor'), eval("cnveyor --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    cnveyor report \\
        ${signal} \\
        ${calls} \\
        -o ${prefix}.html \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.html ${prefix}_mqc.json ${prefix}.copies.bedgraph
    """
}
