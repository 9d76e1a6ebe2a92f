rule mgvd_smooth:
    input:
        depths=cohort_depths,
        sheet=f"{OUT}/samples.clean.tsv",
        exclude=EXCLUDE,
    output:
        f"{OUT}/cohort/cohort.smooth.parquet",
    params:
        files=file_flags("exclude"),
        flags=flags("mgvd-smooth"),
    log:
        f"{OUT}/logs/mgvd-smooth/cohort.log",
    threads: 4
    resources:
        mem_mb=growing(8000),
        runtime=growing(60),
    container:
        IMAGE
    shell:
        "mgvd-smooth {input.depths:q} --sample-sheet {input.sheet:q} {params.files:q} {params.flags:q} --threads {threads}"
        " -o {output:q} 2> {log:q}"


rule mgvd_segment:
    input:
        f"{OUT}/cohort/cohort.smooth.parquet",
    output:
        temp(f"{OUT}/parts/cohort.{{shard}}-of-{SHARDS}.segments.parquet"),
    params:
        shards=SHARDS,
        flags=flags("mgvd-segment"),
    log:
        f"{OUT}/logs/mgvd-segment/cohort.{{shard}}.log",
    threads: 4
    resources:
        mem_mb=growing(8000),
        runtime=growing(30),
    container:
        IMAGE
    shell:
        "mgvd-segment {input:q} --shard {wildcards.shard}/{params.shards} {params.flags:q} --threads {threads}"
        " -o {output:q} 2> {log:q}"


rule mgvd_cluster:
    input:
        smooth=f"{OUT}/cohort/cohort.smooth.parquet",
        segments=f"{OUT}/parts/cohort.{{shard}}-of-{SHARDS}.segments.parquet",
    output:
        temp(f"{OUT}/parts/cohort.{{shard}}-of-{SHARDS}.clusters.parquet"),
    params:
        flags=flags("mgvd-cluster"),
    log:
        f"{OUT}/logs/mgvd-cluster/cohort.{{shard}}.log",
    threads: 4
    resources:
        mem_mb=growing(8000),
        runtime=growing(30),
    container:
        IMAGE
    shell:
        "mgvd-cluster {input.smooth:q} {input.segments:q} {params.flags:q} --threads {threads} -o {output:q} 2> {log:q}"


rule mgvd_score:
    input:
        clusters=[f"{OUT}/parts/cohort.{shard}-of-{SHARDS}.clusters.parquet" for shard in range(1, SHARDS + 1)],
        reference=REFERENCE,
    output:
        table=f"{OUT}/cohort/cohort.zones.parquet",
        zones=f"{OUT}/cohort/cohort.zones.bed",
        carriers=f"{OUT}/cohort/cohort.carriers.bed",
        copies=f"{OUT}/cohort/cohort.copies.tsv",
        vcf=f"{OUT}/cohort/cohort.vcf.gz",
    params:
        files=file_flags("reference"),
        flags=flags("mgvd-score"),
    log:
        f"{OUT}/logs/mgvd-score/cohort.log",
    threads: 1
    resources:
        mem_mb=growing(4000),
        runtime=growing(20),
    container:
        IMAGE
    shell:
        "mgvd-score {input.clusters:q} {params.files:q} {params.flags:q} --threads {threads} -o {output.table:q}"
        " --zones {output.zones:q} --carriers {output.carriers:q} --copies {output.copies:q} --vcf {output.vcf:q} 2> {log:q}"


rule cohort_report:
    input:
        smooth=f"{OUT}/cohort/cohort.smooth.parquet",
        zones=f"{OUT}/cohort/cohort.zones.parquet",
    output:
        html=f"{OUT}/cohort/cohort.html",
        multiqc=f"{OUT}/cohort/cohort_mqc.json",
    params:
        flags=flags("cohort-report"),
    log:
        f"{OUT}/logs/cohort-report/cohort.log",
    threads: 1
    resources:
        mem_mb=growing(8000),
        runtime=growing(20),
    container:
        IMAGE
    shell:
        "cnveyor report {input.smooth:q} {input.zones:q} {params.flags:q} --threads {threads}"
        " -o {output.html:q} 2> {log:q}"
