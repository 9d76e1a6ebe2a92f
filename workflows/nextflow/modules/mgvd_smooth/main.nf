process MGVD_SMOOTH {
    tag "${meta.id}"
    label 'process_medium'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(inputs, stageAs: 'input/*'), path(sheet, stageAs: 'sheet/*')
    tuple val(meta2), path(exclude, stageAs: 'exclude/*')

    output:
    tuple val(meta), path("*.smooth.parquet"), emit: smooth
    tuple val("${task.process}"), val('cnveyor'), eval("mgvd-smooth --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def sexes = sheet ? "--sample-sheet ${sheet}" : ''
    def excluded = exclude ? "--exclude ${exclude}" : ''
    """
    mgvd-smooth \\
        ${inputs} \\
        ${sexes} \\
        ${excluded} \\
        -o ${prefix}.smooth.parquet \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.smooth.parquet
    """
}
