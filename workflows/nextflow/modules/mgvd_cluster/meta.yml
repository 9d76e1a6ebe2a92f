name: mgvd_cluster
description: Cluster the samples within each segment
keywords: [cnv, copy number, cohort]
tools:
  - cnveyor:
      description: Copy number variants from sequencing depth and array cohorts
      licence: [MIT]
input:
  - - meta:
        type: map
        description: "Only `id` is read: the name of the sample or cohort, as in `[id: 'NA12878']`"
    - smooth:
        type: file
        description: The smoothed matrix
        pattern: "*.smooth.parquet"
    - segments:
        type: file
        description: The segments
        pattern: "*.segments.parquet"
    - shard:
        type: integer
        description: This share of the contigs, from 1
output:
  clusters:
    - - meta:
          type: map
          description: As given
      - "*.clusters.parquet":
          type: file
          description: The clusters of each segment
          pattern: "*.clusters.parquet"
  versions_cnveyor:
    - &versions
      - ${task.process}:
          type: string
          description: The process
      - cnveyor:
          type: string
          description: The tool
      - "mgvd-cluster --version | sed 's/.* //'":
          type: eval
          description: Its version
topics:
  versions:
    - *versions
