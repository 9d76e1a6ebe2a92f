//! The samples' sexes, from any table that has the columns `sample` and `sex`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::karyotype::Sex;

use crate::sheet::parse_sex;
use crate::text::Text;

pub fn read(path: &Path) -> Result<HashMap<String, Sex>> {
    let (mut columns, mut sexes) = (None, HashMap::new());
    Text::open(path)?.for_each_row(|row| {
        let Some((sample, sex)) = columns else {
            let is_named =
                |field: &[u8], name: &[u8]| field.strip_prefix(b"#").unwrap_or(field).eq_ignore_ascii_case(name);
            let find = |name: &[u8]| row.fields().position(|field| is_named(field, name));
            columns = find(b"sample").zip(find(b"sex"));
            return Ok(());
        };
        if !row.field(0).starts_with(b"#") {
            let sex = parse_sex(&String::from_utf8_lossy(row.field(sex)))?.unwrap_or_default();
            let name = row.text(sample)?;
            ensure!(sexes.insert(name.to_owned(), sex).is_none_or(|other| other == sex), "{name} has two sexes");
        }
        Ok(())
    })?;
    ensure!(columns.is_some(), "{}: expected a header with the columns sample and sex", path.display());
    Ok(sexes)
}
