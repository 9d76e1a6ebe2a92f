# rattler-build build --recipe packaging/conda/recipe.yaml
package:
  name: cnveyor
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cargo install --locked --no-track --path bins --root "$PREFIX"
    - packaging/install-shared "$PREFIX"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('rust') }}
    - ${{ stdlib('c') }}

tests:
  - script:
      - cnveyor demo -o demo
  - package_contents:
      bin: [cnveyor, depth, prior, sample-section, merge-sections, mgvd-smooth, mgvd-segment, mgvd-cluster, mgvd-score]
      files: [share/cnveyor/workflows/snakemake/Snakefile, share/bash-completion/completions/cnveyor]

about:
  summary: Copy number variants from sequencing depth and array cohorts
  license: MIT
  license_file: LICENSE
