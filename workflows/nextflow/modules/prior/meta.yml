name: prior
description: Correct the depth of a sample, and plan its sections
keywords: [cnv, copy number, read depth]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - depth:
        type: file
        description: The depth of the sample
        pattern: "*.depth.parquet"
    - control:
        type: file
        description: "The depth of its control, or `[]`"
        pattern: "*.depth.parquet"
    - sex:
        type: string
        description: male, female, or empty to have it inferred
  - - meta2:
        type: map
        description: Not read
    - exclude:
        type: file
        description: "Regions to leave out, or `[]`"
        pattern: "*.bed"
output:
  prior:
    - - meta:
          type: map
          description: As given
      - "*.prior.parquet":
          type: file
          description: The prior file
          pattern: "*.prior.parquet"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "prior --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
