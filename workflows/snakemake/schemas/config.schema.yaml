$schema: https://json-schema.org/draft/2020-12/schema
description: Configuration of the cnveyor workflow
type: object
required: [samples]
additionalProperties: false
properties:
  samples:
    description: The sample sheet
    type: string
    pattern: &no-wildcard "^[^{}]+$"
  outdir:
    description: Folder for the results
    type: string
    pattern: *no-wildcard
    default: results
  mode:
    description: Calls for each sample, zones across the cohort, or both
    enum: [samples, cohort, both]
    default: samples
  reference:
    description: Reference genome, as FASTA
    type: string
    pattern: *no-wildcard
  exclude:
    description: Regions to leave out, as BED
    type: string
    pattern: *no-wildcard
  shards:
    description: Parallel jobs for each sample, and for the cohort
    type: integer
    minimum: 1
    maximum: 9999
    default: 4
  container:
    description: The image for --sdm apptainer, as a file or a docker:// address
    type: string
    default: cnveyor.sif
  args:
    description: More flags for a stage, as a list of words or as a string that is split at blanks
    type: object
    propertyNames:
      enum:
        [depth, prior, sample-section, merge-sections, report,
         mgvd-smooth, mgvd-segment, mgvd-cluster, mgvd-score, cohort-report]
    additionalProperties:
      type: [string, array]
      items:
        type: [string, number]
    default: {}
