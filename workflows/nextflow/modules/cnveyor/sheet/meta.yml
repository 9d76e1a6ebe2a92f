name: cnveyor_sheet
description: Check a sample sheet
keywords: [cnv, copy number, read depth]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - sheet:
        type: file
        description: The sheet as the user saved it
        pattern: "*.{csv,tsv}"
output:
  clean:
    - - meta:
          type: map
          description: As given
      - "*.clean.tsv":
          type: file
          description: The clean sheet, with its paths as written
          pattern: "*.clean.tsv"
  log:
    - - meta:
          type: map
          description: As given
      - "*.log":
          type: file
          description: Counts and warnings
          pattern: "*.log"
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
