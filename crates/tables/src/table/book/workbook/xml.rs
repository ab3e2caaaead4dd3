//! The XML parts of an `.xlsx` file, for what `calamine` does not tell.

use super::{Archive, damaged};
use crate::Diagnostic;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The name and the text of a part. Names have no case.
pub(super) fn part(archive: &mut Archive, name: &str) -> Result<(String, String), Diagnostic> {
    let count = archive.len();
    let is_it = |at: &usize| {
        let part = archive.by_index_raw(*at);
        part.is_ok_and(|part| {
            String::from_utf8_lossy(part.name_raw()).replace('\\', "/").eq_ignore_ascii_case(name)
        })
    };
    let at = (0..count).find(is_it).ok_or_else(|| damaged(format_args!("it has no `{name}`")))?;
    let part = archive.by_index(at).map_err(damaged)?;
    let own = String::from_utf8_lossy(part.name_raw()).into_owned();
    Ok((own, std::io::read_to_string(part).map_err(damaged)?))
}

/// The name and the text of the part that lists the sheets.
pub(super) fn workbook(archive: &mut Archive) -> Result<(String, String), Diagnostic> {
    let listed = part(archive, "_rels/.rels").ok().and_then(|(_, links)| {
        let is_main = |link: &Tag| link.get("Type").is_some_and(|t| t.ends_with("/officeDocument"));
        tags(&links).find(is_main)?.get("Target")
    });
    part(archive, listed.as_deref().unwrap_or("xl/workbook.xml").trim_start_matches('/'))
}

/// The name and the text of the part that says where the part of this name leads.
pub(super) fn links(archive: &mut Archive, name: &str) -> Result<(String, String), Diagnostic> {
    let (folder, file) = name.split_at(name.rfind(['/', '\\']).map_or(0, |at| at + 1));
    part(archive, &format!("{}_rels/{file}.rels", folder.replace('\\', "/")))
}

/// The name of the part that a link in the part `links` leads to.
pub(super) fn target(links: &str, link: &Tag) -> String {
    let (target, mut path) =
        (link.get("Target").unwrap_or_default(), Vec::from_iter(links.split(['/', '\\'])));
    path.truncate(if target.starts_with('/') { 0 } else { path.len().saturating_sub(2) });
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            step => path.push(step),
        }
    }
    path.join("/")
}

/// The name of each sheet, and that of its part.
pub(super) fn sheets(archive: &mut Archive) -> Result<Vec<(String, String)>, Diagnostic> {
    let (name, book) = workbook(archive)?;
    let (name, links) = links(archive, &name)?;
    let targets: FxHashMap<_, _> =
        tags(&links).filter_map(|link| Some((link.get("Id")?, target(&name, &link)))).collect();
    let sheet = |tag: Tag| Some((tag.get("name")?, targets.get(&tag.get("id")?)?.clone()));
    Ok(tags(&book).filter(|tag| tag.is("sheet")).filter_map(sheet).collect())
}

/// A tag that opens an element, or is a whole one.
pub(super) struct Tag<'x> {
    start: BytesStart<'x>,
    range: Range<usize>,
}

impl Tag<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.start.local_name().into_inner() == name
    }

    /// An attribute, in any namespace.
    pub fn get(&self, name: &str) -> Option<String> {
        let mut all = self.start.attributes().flatten();
        let found = all.find(|attribute| attribute.key.local_name().into_inner() == name)?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}

impl Tag<'_> {
    /// Its namespace's prefix, with the colon.
    pub fn prefix(&self) -> &str {
        let name = self.start.name().into_inner();
        &name[..name.find(':').map_or(0, |at| at + 1)]
    }

    /// The other attributes as XML, each after a space.
    pub fn attributes_but(&self, names: &[&str]) -> String {
        let others =
            self.start.attributes().flatten().filter(|a| !names.contains(&a.key.into_inner()));
        others
            .map(|a| format!(r#" {}="{}""#, a.key.into_inner(), a.value.replace('"', "&quot;")))
            .collect()
    }

    /// The whole element in `xml`, where this tag was found.
    pub fn element(&self, xml: &str) -> Range<usize> {
        let mut reader = quick_xml::Reader::from_str(&xml[self.range.start..]);
        if let Ok(Event::Start(start)) = reader.read_event() {
            reader.read_to_end(start.name()).ok();
        }
        self.range.start..self.range.start + reader.buffer_position() as usize
    }
}

/// The tags of a text, up to any mistake in it.
pub(super) fn tags(xml: &str) -> impl Iterator<Item = Tag<'_>> {
    let body = xml.trim_start_matches('\u{feff}');
    let (offset, mut reader) = (xml.len() - body.len(), quick_xml::Reader::from_str(body));
    std::iter::from_fn(move || {
        loop {
            let from = offset + reader.buffer_position() as usize;
            match reader.read_event().ok()? {
                Event::Start(start) | Event::Empty(start) => {
                    return Some(Tag {
                        start,
                        range: from..offset + reader.buffer_position() as usize,
                    });
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}
