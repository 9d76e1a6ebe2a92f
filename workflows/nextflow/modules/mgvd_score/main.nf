process MGVD_SCORE {
    tag "${meta.id}"
    label 'process_single'

    container 'localhost/cnveyor:0.1.0'

    input:
    tuple val(meta), path(clusters)
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fai, stageAs: 'reference/*')

    output:
    tuple val(meta), path("*.zones.parquet"), emit: zones
    tuple val(meta), path("*.zones.bed"), emit: zones_bed
    tuple val(meta), path("*.carriers.bed"), emit: carriers_bed
    tuple val(meta), path("*.copies.tsv"), emit: copies
    tuple val(meta), path("*.vcf.gz"), emit: vcf
    tuple val(meta), path("*.{tbi,csi}"), emit: index
    tuple val("${task.process}"), val('cnveyor'), eval("mgvd-score --version | sed 's/.* //'"), topic: versions, emit: versions_cnveyor

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def reference = fasta ? "--reference ${fasta}" : ''
    """
    mgvd-score \\
        ${clusters} \\
        ${reference} \\
        -o ${prefix}.zones.parquet \\
        --zones ${prefix}.zones.bed \\
        --carriers ${prefix}.carriers.bed \\
        --copies ${prefix}.copies.tsv \\
        --vcf ${prefix}.vcf.gz \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    echo | gzip > ${prefix}.vcf.gz
    touch ${prefix}.zones.parquet ${prefix}.zones.bed ${prefix}.carriers.bed ${prefix}.copies.tsv ${prefix}.vcf.gz.tbi
    """
}
