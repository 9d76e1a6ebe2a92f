name: sample_section
description: Sample the posterior of one share of the sections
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
    - shard:
        type: integer
        description: This share, from 1
    - shards:
        type: integer
        description: The number of shares
output:
  part:
    - - meta:
          type: map
          description: As given
      - "*.part.parquet":
          type: file
          description: The posterior summary of this share
          pattern: "*.part.parquet"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "sample-section --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
