"""MultiQC itself reads our summaries."""

import csv
import shutil
from pathlib import Path

from driving import cnveyor, run


def test_our_columns_are_in_the_general_table(tmp_path: Path, cohort: Path) -> None:
    for losses, name in enumerate(["first", "second", "a<script>third"]):
        events = [f"--event=chr1:{start}00001-{start}50000=1" for start in range(1, losses + 1)]
        cnveyor(tmp_path, f"simulate --genome 1x1Mb --events 0 --format depth -o s{losses}", *events)
        cnveyor(tmp_path, f"call s{losses}.depth.parquet -o out/s{losses} --sample-name", name)
    shutil.copy(cohort.with_name("c_mqc.json"), tmp_path / "out")
    run(tmp_path, "multiqc", "--strict", "--no-version-check", "--no-ai", "--no-megaqc-upload", "out")

    with (tmp_path / "multiqc_data" / "multiqc_general_stats.txt").open() as file:
        rows = [
            {key.split("-")[-1]: value for key, value in row.items()} for row in csv.DictReader(file, delimiter="\t")
        ]
    table = {row["Sample"]: row for row in rows}
    assert [float(table[name]["losses"]) for name in ["first", "second", "a_script_third"]] == [0, 1, 2]
    assert 27 < float(table["first"]["coverage"]) < 33
    assert (float(table["S0"]["zone_losses"]), float(table["S11"]["outlier"])) == (1, 1)
    page = (tmp_path / "multiqc_report.html").read_text()
    assert all(title in page for title in ["CNV losses", "CNV gains", "GC bias", "Zones lost"])
