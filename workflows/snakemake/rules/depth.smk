checkpoint sheet:
    input:
        sheet=config["samples"],
    output:
        clean=f"{OUT}/samples.clean.tsv",
    log:
        f"{OUT}/logs/sheet.log",
    localrule: True
    container:
        IMAGE
    shell:
        "cnveyor sheet --keep-paths -o {output.clean:q} -- {input.sheet:q} 2>&1 | tee {log:q}"


rule depth:
    input:
        reads=sample_input,
        reference=REFERENCE,
    output:
        f"{OUT}/depth/{{sample}}.depth.parquet",
    params:
        name=name_flag,
        files=file_flags("reference"),
        flags=flags("depth"),
    log:
        f"{OUT}/logs/depth/{{sample}}.log",
    threads: 4
    resources:
        mem_mb=growing(4000),
        runtime=growing(60),
    container:
        IMAGE
    shell:
        "depth {params.name:q} {params.files:q} {params.flags:q} --threads {threads}"
        " -o {output:q} -- {input.reads:q} 2> {log:q}"
