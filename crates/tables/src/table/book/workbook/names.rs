//! Reads the names by which an `.xlsx` file's formulas know cells: defined names, and tables' columns.

use super::formula::{self, NamedRange, Names, Token};
use super::{Archive, xml};

impl Names {
    /// What cannot be read is left out, so that formulas which use it stay uncalculated.
    pub fn read(archive: &mut Archive, defined: &[(String, String)]) -> Self {
        let mut names = Self::default();
        for (name, meaning) in defined {
            // Without `$`, a name means other cells in each formula.
            let is_fixed = |token: &Token| match token {
                Token::Cells(Some(_), _) => meaning.rsplit('!').next().is_some_and(is_absolute),
                token => matches!(token, Token::Number(_)),
            };
            let tokens = formula::tokens(meaning, &Self::default(), 0).filter(|all| all.len() == 1);
            let meaning = tokens.and_then(|mut all| all.pop()).filter(is_fixed);
            names.defined.entry(name.to_uppercase()).and_modify(|m| *m = None).or_insert(meaning);
        }
        for (sheet, part) in xml::sheets(archive).unwrap_or_default() {
            let Ok((name, links)) = xml::links(archive, &part) else { continue };
            let is_table =
                |link: &xml::Tag| link.get("Type").is_some_and(|t| t.ends_with("/table"));
            for link in xml::tags(&links).filter(is_table) {
                let text = xml::part(archive, &xml::target(&name, &link)).unwrap_or_default().1;
                names.tables.extend(NamedRange::read(&sheet, &text));
            }
        }
        names
    }
}

fn is_absolute(cells: &str) -> bool {
    let is_fixed = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_digit())
            || part.bytes().all(|b| b.is_ascii_alphabetic())
    };
    cells.split(':').all(|corner| corner.starts_with('$') && corner.split('$').all(is_fixed))
}

impl NamedRange {
    fn read(sheet: &str, text: &str) -> Option<(String, Self)> {
        let table = xml::tags(text).find(|tag| tag.is("table"))?;
        let has = |rows, default| table.get(rows).map_or(default, |count| count != "0");
        let mut data = formula::area(&table.get("ref")?)?;
        data.first.0 += u32::from(has("headerRowCount", true));
        data.last.0 = data.last.0.checked_sub(has("totalsRowCount", false).into())?;
        let columns = xml::tags(text).filter(|tag| tag.is("tableColumn"));
        let columns =
            columns.map(|tag| tag.get("name").unwrap_or_default().to_uppercase()).collect();
        let name = table.get("displayName").filter(|_| data.first.0 <= data.last.0)?;
        Some((name.to_uppercase(), Self { sheet: sheet.to_owned(), data, columns }))
    }
}
