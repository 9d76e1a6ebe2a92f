rule prior:
    input:
        depth=f"{OUT}/depth/{{sample}}.depth.parquet",
        control=control_depth,
        exclude=EXCLUDE,
    output:
        f"{OUT}/prior/{{sample}}.prior.parquet",
    params:
        sex=sex_flag,
        files=file_flags("control", "exclude"),
        flags=flags("prior"),
    log:
        f"{OUT}/logs/prior/{{sample}}.log",
    threads: 2
    resources:
        mem_mb=growing(4000),
        runtime=growing(20),
    container:
        IMAGE
    shell:
        "prior {input.depth:q} {params.sex:q} {params.files:q} {params.flags:q} --threads {threads}"
        " -o {output:q} 2> {log:q}"


rule sample_section:
    input:
        f"{OUT}/prior/{{sample}}.prior.parquet",
    output:
        temp(f"{OUT}/parts/{{sample}}.{{shard}}-of-{SHARDS}.parquet"),
    wildcard_constraints:
        shard=r"\d+",
    params:
        shards=SHARDS,
        flags=flags("sample-section"),
    log:
        f"{OUT}/logs/sample-section/{{sample}}.{{shard}}.log",
    threads: 2
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    container:
        IMAGE
    shell:
        "sample-section {input:q} --shard {wildcards.shard}/{params.shards} {params.flags:q} --threads {threads}"
        " -o {output:q} 2> {log:q}"


# The VCF's index is not declared, because the lengths of the contigs decide between .tbi and .csi.
rule merge_sections:
    input:
        prior=f"{OUT}/prior/{{sample}}.prior.parquet",
        parts=[f"{OUT}/parts/{{sample}}.{shard}-of-{SHARDS}.parquet" for shard in range(1, SHARDS + 1)],
        reference=REFERENCE,
    output:
        calls=f"{OUT}/calls/{{sample}}.calls.parquet",
        vcf=f"{OUT}/calls/{{sample}}.vcf.gz",
        bed=f"{OUT}/calls/{{sample}}.bed",
        seg=f"{OUT}/calls/{{sample}}.seg",
    params:
        files=file_flags("reference"),
        flags=flags("merge-sections"),
    log:
        f"{OUT}/logs/merge-sections/{{sample}}.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    container:
        IMAGE
    shell:
        "merge-sections {input.prior:q} {input.parts:q} {params.files:q} {params.flags:q} --threads {threads}"
        " -o {output.calls:q} --vcf {output.vcf:q} --bed {output.bed:q} --seg {output.seg:q} 2> {log:q}"


rule sample_report:
    input:
        prior=f"{OUT}/prior/{{sample}}.prior.parquet",
        calls=f"{OUT}/calls/{{sample}}.calls.parquet",
    output:
        html=f"{OUT}/calls/{{sample}}.html",
        track=f"{OUT}/calls/{{sample}}.copies.bedgraph",
        multiqc=f"{OUT}/calls/{{sample}}_mqc.json",
    params:
        flags=flags("report"),
    log:
        f"{OUT}/logs/report/{{sample}}.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    container:
        IMAGE
    shell:
        "cnveyor report {input.prior:q} {input.calls:q} {params.flags:q} --threads {threads}"
        " -o {output.html:q} 2> {log:q}"
