//! Reports for programs: CSV and JSON. Both are written as they are made, since a summary can be very wide.

use std::collections::BTreeMap;
use std::io::{self, Write};

use bench_results::{FORMAT_VERSION, Record};
use serde::{Serialize, Serializer};

use super::Document;
use crate::escape;
use crate::table::{Cell, Column, Role, Table};

pub(crate) fn csv(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let field = |cell: &Cell| match cell {
        Cell::Empty | Cell::Failed => String::new(),
        Cell::Number(..) | Cell::Flag(_) => cell.to_string(),
        Cell::Text(_) | Cell::Name(_) => escape::spreadsheet(&cell.bare()),
    };
    let mut writer = csv::Writer::from_writer(out);
    let columns = table.columns.iter();
    writer.write_record(columns.clone().map(|it| escape::spreadsheet(&it.key)))?;
    for row in 0..table.row_count {
        writer.write_record(columns.clone().map(|column| field(column.get(row))))?;
    }
    writer.flush()
}

pub(super) fn json(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct File<'a> {
        format_version: u64,
        remarks: &'a [String],
        runs: &'a [Option<Record>],
        tables: BTreeMap<String, Vec<Object<'a>>>,
    }

    let tables = document.tables.iter().map(|table| {
        let objects = (0..table.row_count).map(|row| Object { table, row });
        (table.layout.to_string(), objects.collect())
    });
    let file = File {
        format_version: FORMAT_VERSION,
        remarks: &document.remarks,
        runs: &document.records,
        tables: tables.collect(),
    };
    serde_json::to_writer_pretty(Ascii(out), &file)?;
    out.write_all(b"\n")
}

struct Object<'a> {
    table: &'a Table,
    row: usize,
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A link on which the case did not run gets one null, and not one for each of its columns.
        let is_kept = |column: &&Column| {
            column.role != Role::OfLink || column.is_shown || column.cells.contains_key(&self.row)
        };
        let columns = self.table.columns.iter().filter(is_kept);
        serializer.collect_map(columns.map(|column| (&column.key, column.get(self.row))))
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty | Self::Failed => serializer.serialize_none(),
            Self::Text(_) | Self::Name(_) => serializer.serialize_str(&self.bare()),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            // Rounded as in every other format.
            Self::Number(..) => {
                let number = self.to_string().parse::<serde_json::Number>();
                number.ok().serialize(serializer)
            }
        }
    }
}

/// Escapes all but ASCII, since JSON allows characters in a string that a terminal would obey.
struct Ascii<'a>(&'a mut dyn Write);

impl Write for Ascii<'_> {
    /// `serde_json` writes whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7f) {
            return self.0.write(bytes);
        }
        for unit in String::from_utf8_lossy(bytes).encode_utf16() {
            match unit {
                ..0x7f => self.0.write_all(&[unit as u8])?,
                _ => write!(self.0, "\\u{unit:04x}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
