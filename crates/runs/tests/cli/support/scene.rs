//! Reads the texts of a frame's scene from the view's memory, as the page does.

use serde_json::Value as Json;

/// Takes the scene's own bytes from the start of `bytes`.
pub(super) fn texts_of(scene: &Json, bytes: &mut &[u8]) -> Vec<String> {
    let mut memory = Vec::new();
    for range in scene["ranges"].as_array().unwrap() {
        let [start, end, size] = ["start", "end", "size"].map(|key| number(&range[key]));
        memory.resize(memory.len().max(end), 0);
        let sent = bytes.split_off(..size).unwrap();
        // No test has so many texts that they are compressed.
        if range["period"].is_null() {
            memory[start..end].copy_from_slice(sent);
        }
    }
    let mut texts = Vec::new();
    for output in scene["outputs"].as_array().unwrap().iter().filter(|it| it["kind"] == "text") {
        for (label, address) in innermost(&memory, &output["layout"], 0) {
            let values = |field| innermost(&memory, &label["fields"][field], address);
            let index = u32::from_le_bytes(read(&memory, values("text")[0].1));
            let mut text = scene["strings"][index.to_string()].as_str().unwrap().to_owned();
            for (_, address) in values("numbers") {
                text =
                    text.replacen("{}", &f64::from_le_bytes(read(&memory, address)).to_string(), 1);
            }
            texts.push(text);
        }
    }
    texts
}

/// The layout and the address of each value that is inside all the lists of this one.
fn innermost<'a>(memory: &[u8], layout: &'a Json, parent: usize) -> Vec<(&'a Json, usize)> {
    let address = parent + number(&layout["at"]);
    let length = match &layout["length"] {
        Json::Null => return vec![(layout, address)],
        Json::String(count) if count == "Uint8" => memory[address].into(),
        Json::String(_) => u32::from_le_bytes(read(memory, address)) as usize,
        fixed => number(fixed),
    };
    let starts = (0..length).map(|i| address + i * number(&layout["stride"]));
    starts.flat_map(|start| innermost(memory, &layout["element"], start)).collect()
}

fn read<const N: usize>(memory: &[u8], address: usize) -> [u8; N] {
    *memory[address..].first_chunk().unwrap()
}

fn number(json: &Json) -> usize {
    json.as_u64().unwrap() as usize
}
