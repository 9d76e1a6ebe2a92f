name: merge_sections
description: Merge the parts of a sample into calls
keywords: [cnv, copy number, read depth]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - prior:
        type: file
        description: The prior file
        pattern: "*.prior.parquet"
    - parts:
        type: file
        description: Every part, in any order
        pattern: "*.part.parquet"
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
  calls:
    - - meta:
          type: map
          description: As given
      - "*.calls.parquet":
          type: file
          description: The calls and the posterior track
          pattern: "*.calls.parquet"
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
  bed:
    - - meta:
          type: map
          description: As given
      - "*.bed":
          type: file
          description: The passing calls
          pattern: "*.bed"
  seg:
    - - meta:
          type: map
          description: As given
      - "*.seg":
          type: file
          description: Every segment
          pattern: "*.seg"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "merge-sections --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
