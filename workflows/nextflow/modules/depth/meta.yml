name: depth
description: Count reads in windows
keywords: [cnv, copy number, read depth]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - reads:
        type: file
        description: Alignments, or a depth table
        pattern: "*.{bam,cram,sam,bed,bed.gz,bedgraph,wig}"
    - index:
        type: file
        description: "The index of the alignments, or `[]`"
        pattern: "*.{bai,csi,crai}"
    - sample:
        type: string
        description: The name in the results, or empty for the one that the file gives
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
  depth:
    - - meta:
          type: map
          description: As given
      - "*.depth.parquet":
          type: file
          description: One row a window
          pattern: "*.depth.parquet"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "depth --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
