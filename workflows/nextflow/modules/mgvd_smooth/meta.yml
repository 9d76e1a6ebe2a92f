name: mgvd_smooth
description: Smooth the samples of a cohort
keywords: [cnv, copy number, cohort]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - inputs:
        type: file
        description: Depth files, or one matrix of log2 ratios
        pattern: "*.{parquet,tsv,tsv.gz}"
    - sheet:
        type: file
        description: "A table with the columns sample and sex, or `[]`"
        pattern: "*.{csv,tsv}"
  - - meta2:
        type: map
        description: Not read
    - exclude:
        type: file
        description: "Regions to leave out, or `[]`"
        pattern: "*.bed"
output:
  smooth:
    - - meta:
          type: map
          description: As given
      - "*.smooth.parquet":
          type: file
          description: The smoothed matrix
          pattern: "*.smooth.parquet"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "mgvd-smooth --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
