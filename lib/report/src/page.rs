//! Puts a page's data, style and scripts into one file.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

/// Each library's licence and code.
const LIBRARIES: [(&str, &str); 2] = [
    (include_str!("../vendor/d3/LICENSE"), include_str!("../vendor/d3/d3.min.js")),
    (include_str!("../vendor/plot/LICENSE"), include_str!("../vendor/plot/plot.umd.min.js")),
];
const SHARED_SCRIPTS: [&str; 5] = [
    include_str!("../assets/page.js"),
    include_str!("../assets/chart.js"),
    include_str!("../assets/genome.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/genes.js"),
];

/// Writes a page whose `script` draws `data`. Users' text is only ever in the data, and the scripts set it as text.
pub fn write(sink: &mut impl Write, data: &impl Serialize, script: &str) -> Result<()> {
    // Only a `<` can end a script element, and in JSON it occurs only within strings.
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    let (head, style) = (include_str!("../assets/head.html"), include_str!("../assets/style.css"));
    writeln!(sink, "{head}<style>\n{style}</style>\n<body data-version=\"{}\">", env!("CARGO_PKG_VERSION"))?;
    writeln!(sink, "<noscript>This report needs JavaScript. Save it, and open it in a browser.</noscript>")?;
    writeln!(sink, "<script type=\"application/json\" id=\"data\">{json}</script>")?;
    for (licence, code) in LIBRARIES {
        writeln!(sink, "<script>/*\n{licence}*/\n{code}</script>")?;
    }
    writeln!(sink, "<script>\n\"use strict\";\n{}\n{script}</script>\n</body>\n</html>", SHARED_SCRIPTS.join("\n"))?;
    Ok(())
}
