name: mgvd_score
description: Score the clusters, and call zones and carriers
keywords: [cnv, copy number, cohort]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - clusters:
        type: file
        description: Every share of the clusters, in any order
        pattern: "*.clusters.parquet"
  - - meta2:
        type: map
        description: Not read
    - fasta:
        type: file
        description: "Reference genome, or `[]`"
        pattern: "*.{fa,fasta,fa.gz,fasta.gz}"
    - fai:
        type: file
        description: "Its indexes, or `[]`"
        pattern: "*.{fai,gzi}"
output:
  zones:
    - - meta:
          type: map
          description: As given
      - "*.zones.parquet":
          type: file
          description: The zones and their genotypes
          pattern: "*.zones.parquet"
  zones_bed:
    - - meta:
          type: map
          description: As given
      - "*.zones.bed":
          type: file
          description: The zones
          pattern: "*.zones.bed"
  carriers_bed:
    - - meta:
          type: map
          description: As given
      - "*.carriers.bed":
          type: file
          description: One row a carrier
          pattern: "*.carriers.bed"
  copies:
    - - meta:
          type: map
          description: As given
      - "*.copies.tsv":
          type: file
          description: Copy numbers, as zones by samples
          pattern: "*.copies.tsv"
  vcf:
    - - meta:
          type: map
          description: As given
      - "*.vcf.gz":
          type: file
          description: The variants
          pattern: "*.vcf.gz"
  index:
    - - meta:
          type: map
          description: As given
      - "*.{tbi,csi}":
          type: file
          description: The index of the VCF
          pattern: "*.{tbi,csi}"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "mgvd-score --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
