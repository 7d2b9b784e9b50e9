//! What language cases cannot hold: encodings, line ends, limits and damage. The rules of each format
//! are tested by `test-data/language/data_*.runs`.

use std::io::Read;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use runs_data::{Outcome, ProblemKind, Request, file_of, referenced_files};
use runs_value::{Bound, Field, Type, Value, json};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// Reads from one file, and checks that each problem has a place that can be shown.
fn read(source: &str, text: &str, ty: &Type) -> Outcome {
    let legend = [('#', Value::Int(1)), ('.', Value::Int(0))];
    let legend = if source.ends_with(".txt") { &legend[..] } else { &[] };
    let open = |path: &str| (path == file_of(source)).then(|| Arc::from(text)).ok_or("none".into());
    let outcome = runs_data::read(&Request {
        source,
        ty,
        legend,
        open: &open,
        handle: &|_, _, _| Err("none".into()),
        lists_names: true,
    });
    for span in outcome.problems.iter().filter_map(|it| it.span) {
        assert!(text.get(span.range()).is_some(), "{:?} in {text:?}", outcome.problems);
    }
    assert_eq!(outcome.value.is_none(), outcome.problems.iter().any(|it| it.is_error()));
    outcome
}

/// The value as JSON, or else the first error.
fn shown(source: &str, text: &str, ty: &Type) -> String {
    match read(source, text, ty) {
        Outcome { value: Some(value), .. } => json::write(ty, &value).to_string(),
        Outcome { problems, .. } => problems[0].message.clone(),
    }
}

fn list(element: Type) -> Type {
    Type::list(element, Bound::Open(4))
}

fn grid() -> Type {
    list(list(Type::INT))
}

fn things() -> Type {
    list(Type::shape(vec![
        Field::new("name".into(), Type::String),
        Field::new("x".into(), Type::FLOAT),
    ]))
}

fn tmx(layers: &str) -> String {
    format!("<map orientation=\"orthogonal\" tilewidth=\"8\">\n{layers}\n</map>\n")
}

fn layer([width, height]: [u64; 2], attributes: &str, data: &str) -> String {
    let size = format!("width=\"{width}\" height=\"{height}\"");
    tmx(&format!("<layer name=\"a\" {size}>\n<data {attributes}>\n{data}\n</data>\n</layer>"))
}

fn packed(compression: &str, bytes: &[u8]) -> String {
    let mut packed = Vec::new();
    match compression {
        "zlib" => {
            _ = ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap()
        }
        "gzip" => _ = GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap(),
        "zstd" => packed = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => packed = bytes.to_vec(),
    }
    STANDARD.encode(packed)
}

fn packed_layer(compression: &str, data: &str) -> String {
    layer([2, 2], &format!("encoding=\"base64\" compression=\"{compression}\""), data)
}

const COMPRESSIONS: [&str; 4] = ["", "zlib", "gzip", "zstd"];

fn tile_bytes() -> Vec<u8> {
    [1, 0, 0xF000_0103_u32, 4].map(u32::to_le_bytes).concat()
}

/// A source, its text, a type and the value.
fn samples() -> Vec<(&'static str, String, Type, &'static str)> {
    let (tiles, named) = ("[[1,0],[259,4]]", r#"[{"name":"a\nb","x":1.5}]"#);
    let property = "<properties><property name=\"name\">a\nb</property></properties>";
    let object =
        format!("<objectgroup name=\"a\"><object x=\"1.5\">{property}</object></objectgroup>");
    let chunk = "<chunk x=\"-2\" y=\"0\" width=\"2\" height=\"2\">\n1,0,\n259,4\n</chunk>";
    let tmj = |data: &str| {
        let layer =
            format!(r#"{{"type": "tilelayer", "name": "a", "width": 2, "height": 2, {data}}}"#);
        format!("{{\"orientation\": \"orthogonal\", \"tilewidth\": 8,\n\"layers\": [{layer}]}}\n")
    };
    let ldtk = r#"{"levels": [{"identifier": "L", "layerInstances": [{"__identifier": "a",
        "__type": "Tiles", "__cWid": 2, "__cHei": 1, "__gridSize": 8, "gridTiles": [{"px": [8, 0], "t": 2}]}]}]}"#;
    let mut samples = vec![
        (
            "a.json#/a",
            "// Note\n{\"a\": [{\"name\": \"a\\nb\", \"x\": 1.5},]}\n".into(),
            things(),
            named,
        ),
        ("a.csv", "Title;\n\nName;X\n\"a\nb\";1,5\n\n".into(), things(), named),
        ("a.tsv", "X\tName\n1.5\t\"a\nb\"\n".into(), things(), named),
        ("a.txt", "\n#. \n.#\n\n".into(), grid(), "[[1,0],[0,1]]"),
        ("a.tmx#a", tmx(&object), things(), named),
        ("a.tmx#a", layer([2, 2], "encoding=\"csv\"", "1,0,\n4026532099,4"), grid(), tiles),
        ("a.tmx#a", layer([9, 9], "encoding=\"csv\"", chunk), grid(), tiles),
        ("a.tmx#a", layer([2, 1], "", "<tile/>\n<tile gid=\"7\"/>"), grid(), "[[0,7]]"),
        ("a.json#a", tmj("\"data\": [1, 0, 4026532099, 4]"), grid(), tiles),
        ("a.ldtk#L/a", ldtk.into(), grid(), "[[0,3]]"),
    ];
    for compression in COMPRESSIONS {
        let data = packed(compression, &tile_bytes());
        let keys =
            format!(r#""encoding": "base64", "compression": "{compression}", "data": "{data}""#);
        samples.push(("a.tmx#a", packed_layer(compression, &data), grid(), tiles));
        samples.push(("a.tmj#a", tmj(&keys.replace('/', "\\/")), grid(), tiles));
    }
    samples
}

#[test]
fn every_encoding_is_read_with_any_line_ends_and_a_bom() {
    for (source, text, ty, value) in samples() {
        let untidy = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        for text in [text.replace('\n', "\r"), untidy, text] {
            assert_eq!(shown(source, &text, &ty), value, "{text:?}");
        }
    }
}

#[test]
fn an_empty_file_is_an_error() {
    for (source, _, ty, _) in samples() {
        assert_eq!(read(source, "\n", &ty).value, None, "{source}");
    }
}

#[test]
fn damage_gives_a_value_or_a_located_error() {
    let pieces: Vec<_> =
        "\"|,|;|\n|<|>|/|[|]|{|}|-|0|9999999999|é|\u{feff}|&|=|.|\\| ".split('|').collect();
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for (source, original, ty, _) in samples() {
        for _ in 0..400 {
            let mut text = original.clone();
            for _ in 0..random.usize(1..3) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text.floor_char_boundary(start + random.usize(..4));
                text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            }
            referenced_files(file_of(source), &text);
            refused += usize::from(read(source, &text, &ty).value.is_none());
        }
    }
    assert!(refused > 3000, "only {refused} were refused");
}

#[test]
fn packed_tiles_must_be_whole_and_of_the_layers_size() {
    for compression in COMPRESSIONS {
        let error = |data: &str| shown("a.tmx#a", &packed_layer(compression, data), &grid());
        assert_eq!(
            error(&packed(compression, &vec![0; 1 << 20])),
            "this holds more tiles than 2 by 2"
        );
        assert_eq!(error(&packed(compression, &[0; 15])), "2 by 2 is 4 tiles, but this has 3");
        assert!(error("a?==").starts_with("these tiles are not base64"));
    }
    for compression in &COMPRESSIONS[1..] {
        let text = packed_layer(compression, &packed(compression, &tile_bytes())[..12]);
        let error = shown("a.tmx#a", &text, &grid());
        assert!(error.starts_with(&format!("these tiles are not {compression}")), "{error}");
    }
}

#[test]
fn a_short_file_that_stands_for_too_much_is_refused() {
    let large = list(Type::shape(vec![Field::new(
        "x".into(),
        Type::list(Type::INT, Bound::Exactly(1 << 20)),
    )]));
    let far = "<chunk x=\"2000000000\" y=\"-2000000000\" width=\"1\" height=\"1\">1</chunk>";
    let tileset = format!(
        "<tileset firstgid=\"1\"><tile id=\"0\"><properties><property name=\"name\" value=\"{}\"/></properties></tile></tileset>",
        "a".repeat(1 << 20)
    );
    let objects = format!(
        "{tileset}<objectgroup name=\"a\">{}</objectgroup>",
        "<object gid=\"1\"/>".repeat(65)
    );
    for (source, text, ty) in [
        ("a.tmx#a", layer([2049, 2048], "encoding=\"csv\"", "1"), grid()),
        ("a.tmx#a", layer([0, u64::MAX], "encoding=\"csv\"", ""), grid()),
        ("a.tmx#a", layer([1, 1], "encoding=\"csv\"", far), grid()),
        ("a.tmx#a", tmx(&["<group>".repeat(9999), "</group>".repeat(9999)].concat()), grid()),
        ("a.tmx#a", tmx(&objects), things()),
        ("a.csv", format!("name,x\n{}", ",".repeat(20_000)), things()),
        ("a.json", format!("[{}]", "{},".repeat(9999)), large),
    ] {
        let kinds: Vec<_> = read(source, &text, &ty).problems.iter().map(|it| it.kind).collect();
        assert_eq!(kinds, [ProblemKind::LimitExceeded], "{}", &text[..90]);
    }
    assert!(shown("a.json", &"[".repeat(9999), &grid()).contains("nesting depth"));
    let entities = "<!DOCTYPE map [<!ENTITY a \"b\">]><map/>";
    assert!(shown("a.tmx#a", entities, &grid()).contains("DTD"));
    assert_eq!(read("a.json", &format!("[{}]", "1,".repeat(99)), &grid()).problems.len(), 10);
}

#[test]
fn a_source_names_a_file_and_that_may_name_others() {
    let sources = ["a.tmx#b#c", "c#/a.CSV#b", "a#1.json", "a.dat#/b", "a.json#/b.json#c"];
    assert_eq!(sources.map(file_of), ["a.tmx", "c#/a.CSV", "a#1.json", "a.dat", "a.json"]);
    let map = r#"<map><tileset source="../a.tsx"/><tileset source="../../b.tsx"/>
        <group><objectgroup><object template="c.tx"/><object template="./c.tx"/></objectgroup></group></map>"#;
    assert_eq!(referenced_files("maps/a.tmx", map), ["../b.tsx", "a.tsx", "maps/c.tx"]);
    assert_eq!(referenced_files("a/b.tj", r#"{"tileset": {"source": "c.tsj"}}"#), ["a/c.tsj"]);
    let world = r#"{"worlds": [{"levels": [{"externalRelPath": "w/A.ldtkl"}, {"externalRelPath": null}]}]}"#;
    assert_eq!(referenced_files("w.ldtk", world), ["w/A.ldtkl"]);
    assert_eq!(referenced_files("a.json", r#"{"tilesets": [{"source": "b"}]}"#), [""; 0]);
}
