//! Decodes a tile layer's data.

use std::io::Read;

use base64::Engine;
use ruzstd::decoding::StreamingDecoder;
use serde_json::Value as Json;

use super::format::Layer;
use crate::core::data::DataError;

/// The most cells, empty or not, in one layer or chunk.
const MAX_CELLS: f64 = 16_777_216.0;

impl Layer {
    /// The tile numbers, with their flip bits, of a chunk or of the whole layer.
    pub(crate) fn decode(&self, data: &Json, width: f64, height: f64) -> Result<Vec<u32>, DataError> {
        if width.min(height) < 0.0 || width * height > MAX_CELLS {
            return Err(DataError::new(format!("it is {width} by {height} cells; a layer has at most {MAX_CELLS}")));
        }
        let count = width as usize * height as usize;
        let whole = |number: f64| (number as u32 as f64 == number).then_some(number as u32);
        let cells = match data {
            Json::Array(numbers) => numbers.iter().map(|number| whole(number.as_f64()?)).collect(),
            Json::String(text) if self.encoding == "base64" => Some(self.unpack(text, count)?),
            Json::String(text) => {
                let numbers = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|number| !number.is_empty());
                numbers.map(|number| whole(number.parse().ok()?)).collect()
            }
            _ => Some(Vec::new()),
        };
        let cells: Vec<u32> = cells.ok_or_else(|| DataError::new("its data has something other than tile numbers"))?;
        // An infinite layer that is empty has a size and no data.
        if cells.len() != count && !cells.is_empty() {
            return Err(DataError::new(format!("it is {width} by {height} cells, but its data has {}", cells.len())));
        }
        Ok(cells)
    }

    fn unpack(&self, text: &str, count: usize) -> Result<Vec<u32>, DataError> {
        let broken = |error: &dyn std::fmt::Display| DataError::new(format!("its data is damaged: {error}"));
        let packed = base64::prelude::BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
        let packed = packed.map_err(|error| broken(&error))?;
        let source: Box<dyn Read> = match self.compression.as_str() {
            _ if packed.is_empty() => return Ok(Vec::new()),
            "" => Box::new(packed.as_slice()),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed.as_slice())),
            "gzip" => Box::new(flate2::read::GzDecoder::new(packed.as_slice())),
            "zstd" => {
                // The decoder holds back a whole window of output, so the window bounds its memory. Every zstd decoder
                // is expected to allow 8 MB.
                let window = (count as u64 * 4).next_power_of_two().max(8 << 20);
                let decoder = StreamingDecoder::new_with_max_window_size(packed.as_slice(), window);
                Box::new(decoder.map_err(|error| broken(&error))?)
            }
            other => return Err(DataError::unknown("compression", other, ["zlib", "gzip", "zstd"])),
        };
        let mut bytes = Vec::new();
        source.take(count as u64 * 4 + 4).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
        if bytes.len() > count * 4 {
            return Err(DataError::new(format!("its data unpacks to more than its {count} cells")));
        }
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}
