executor: slurm
jobs: 200
# Memory and time grow with each attempt.
retries: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60
# The default, sbatch --wrap="...", would have a shell expand what is in a path.
slurm-pass-command-as-script: true
