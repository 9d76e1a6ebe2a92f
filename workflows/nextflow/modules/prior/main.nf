process PRIOR {
    tag "${meta.id}"
    label 'process_low'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(depth), path(control, stageAs: 'control/*'), val(sex)
    tuple val(meta2), path(exclude, stageAs: 'exclude/*')

    output:
    tuple val(meta), path("*.prior.parquet"), emit: prior
    tuple val("${task.process}"), val('cnveyor'), eval("prior --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def paired = control ? "--control ${control}" : ''
    def known_sex = sex ? "--sex ${sex}" : ''
    def excluded = exclude ? "--exclude ${exclude}" : ''
    """
    prior \\
        ${depth} \\
        ${paired} \\
        ${known_sex} \\
        ${excluded} \\
        -o ${prefix}.prior.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.prior.parquet
    """
}
