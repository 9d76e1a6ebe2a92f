process CNVEYOR_SHEET {
    tag "${meta.id}"
    label 'process_single'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(sheet, stageAs: 'input/*')

    output:
    tuple val(meta), path("*.clean.tsv"), emit: clean
    tuple val(meta), path("*.log"), emit: log
    tuple val("${task.process}"), val('cnveyor'), eval("cnveyor --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    cnveyor sheet \\
        ${sheet} \\
        --keep-paths \\
        -o ${prefix}.clean.tsv \\
        --threads ${task.cpus} \\
        ${args} 2>&1 | tee ${prefix}.log
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    // The rows decide which tasks there are, so even a stub run needs the real ones.
    """
    cnveyor sheet ${sheet} --keep-paths -o ${prefix}.clean.tsv 2>&1 | tee ${prefix}.log
    """
}
