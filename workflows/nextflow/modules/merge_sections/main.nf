process MERGE_SECTIONS {
    tag "${meta.id}"
    label 'process_single'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(prior), path(parts)
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fai, stageAs: 'reference/*')

    output:
    tuple val(meta), path("*.calls.parquet"), emit: calls
    tuple val(meta), path("*.vcf.gz"), emit: vcf
    tuple val(meta), path("*.{tbi,csi}"), emit: index
    tuple val(meta), path("*.bed"), emit: bed
    tuple val(meta), path("*.seg"), emit: seg
    tuple val("${task.process}"), val('cnveyor'), eval("merge-sections --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def reference = fasta ? "--reference ${fasta}" : ''
    """
    merge-sections \\
        ${prior} \\
        ${parts} \\
        ${reference} \\
        -o ${prefix}.calls.parquet \\
        --vcf ${prefix}.vcf.gz \\
        --bed ${prefix}.bed \\
        --seg ${prefix}.seg \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    echo | gzip > ${prefix}.vcf.gz
    touch ${prefix}.calls.parquet ${prefix}.vcf.gz.tbi ${prefix}.bed ${prefix}.seg
    """
}
