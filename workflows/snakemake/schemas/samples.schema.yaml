$schema: https://json-schema.org/draft/2020-12/schema
description: The rows of the sample sheet, as `cnveyor sheet` writes them after checking the user's
type: object
required: [samples]
properties:
  samples:
    type: array
    minItems: 1
    items:
      type: object
      required: [sample, input, control, sex, called]
      properties:
        sample:
          description: The name of the sample, and of its files
          type: string
          pattern: "^\\w[\\w.-]*$"
        input:
          description: Alignments or a depth table
          type: string
          minLength: 1
        control:
          description: The name of another row, or "." for none
          type: string
        sex:
          enum: [male, female, "."]
        called:
          description: '"no" for a file that is only a control'
          enum: ["yes", "no"]
