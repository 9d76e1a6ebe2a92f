name: cnveyor_report
description: Draw the report of a sample or a cohort
keywords: [cnv, copy number, read depth]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - signal:
        type: file
        description: A prior file, or a smoothed matrix
        pattern: "*.{prior,smooth}.parquet"
    - calls:
        type: file
        description: Its calls, or its zones
        pattern: "*.{calls,zones}.parquet"
output:
  html:
    - - meta:
          type: map
          description: As given
      - "*.html":
          type: file
          description: The report
          pattern: "*.html"
  multiqc:
    - - meta:
          type: map
          description: As given
      - "*_mqc.json":
          type: file
          description: Quality figures for MultiQC
          pattern: "*_mqc.json"
  track:
    - - meta:
          type: map
          description: As given
      - "*.copies.bedgraph":
          type: file
          description: A sample's copy number, for a genome browser
          pattern: "*.copies.bedgraph"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "cnveyor --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
