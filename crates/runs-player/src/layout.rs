//! Where the records of the `view:` package lie in flat memory, as `page/frontend/types.d.ts`
//! describes it. They are matched structurally, as the language does, so that a game's own wider
//! record serves too.

use std::collections::BTreeMap;

use runs_value::{AssetKind, Bits, Encoding, Flat, Repr, ScalarFormat, Storage, Type};
use serde::Serialize;

use self::Expected::{Asset, Bool, Color, Enum, Float, Int, List, Point, Text, Tile};

/// A record of `view:`.
pub(crate) struct Kind {
    pub name: &'static str,
    pub required: &'static [(&'static str, Expected)],
    /// The page has defaults for these, so a game's own record may lack them.
    optional: &'static [(&'static str, Expected)],
}

/// The type of a field.
#[derive(Clone, Copy)]
pub(crate) enum Expected {
    Bool,
    Int,
    Float,
    Color,
    Text,
    Point,
    Asset(AssetKind),
    Enum(&'static str),
    /// Any integer, or an enum with no fields.
    Tile,
    List(&'static Expected),
}

pub(crate) const CAMERA: Kind = Kind {
    name: "camera",
    required: &[("center", Point), ("width", Float), ("height", Float), ("background", Color)],
    optional: &[],
};

/// What else a view's output may be. It is the first of these that it fits.
pub(crate) const PRESENTED: [Kind; 8] = [
    Kind {
        name: "sprite",
        required: &[
            ("image", Asset(AssetKind::Image)),
            ("center", Point),
            ("cell", Int),
            ("cell_width", Int),
            ("cell_height", Int),
            ("margin", Int),
            ("spacing", Int),
            ("width", Float),
            ("height", Float),
            ("angle", Float),
            ("flip_x", Bool),
            ("flip_y", Bool),
            ("crisp", Bool),
            ("tint", Color),
            ("opacity", Float),
        ],
        optional: &[],
    },
    Kind {
        name: "tilemap",
        required: &[
            ("image", Asset(AssetKind::Image)),
            ("tiles", List(&List(&Tile))),
            ("cell_width", Int),
            ("cell_height", Int),
        ],
        optional: &[
            ("position", Point),
            ("first_tile", Int),
            ("margin", Int),
            ("spacing", Int),
            ("tile_width", Float),
            ("tile_height", Float),
            ("crisp", Bool),
            ("tint", Color),
            ("opacity", Float),
        ],
    },
    Kind {
        name: "line",
        required: &[("start", Point), ("end", Point), THICKNESS, COLOR, OPACITY],
        optional: &[],
    },
    Kind {
        name: "circle",
        required: &[("center", Point), ("radius", Float), FILLED, THICKNESS, COLOR, OPACITY],
        optional: &[],
    },
    Kind {
        name: "rectangle",
        required: &[
            ("center", Point),
            ("width", Float),
            ("height", Float),
            ("angle", Float),
            FILLED,
            THICKNESS,
            COLOR,
            OPACITY,
        ],
        optional: &[],
    },
    Kind {
        name: "polygon",
        required: &[
            ("points", List(&Point)),
            ("position", Point),
            ("angle", Float),
            ("scale", Float),
            FILLED,
            THICKNESS,
            COLOR,
            OPACITY,
        ],
        optional: &[],
    },
    Kind {
        name: "text",
        required: &[
            ("position", Point),
            ("text", Text),
            ("numbers", List(&Float)),
            ("decimals", Int),
            ("size", Float),
            ("align", Enum("view:align")),
            COLOR,
            OPACITY,
        ],
        optional: &[("strings", List(&Text)), ("wrap_width", Float), ("line_spacing", Float)],
    },
    Kind { name: "music", required: &[SAMPLE, VOLUME], optional: &[] },
];

pub(crate) const TONE: Kind = Kind {
    name: "tone",
    required: &[
        ("frequency", Float),
        ("slide", Float),
        ("duration", Float),
        VOLUME,
        ("pan", Float),
        ("wave", Enum("view:wave")),
    ],
    optional: &[],
};

pub(crate) const SOUND: Kind = Kind {
    name: "sound",
    required: &[SAMPLE, VOLUME, ("pitch", Float), ("pan", Float)],
    optional: &[],
};

const POINT: Kind = Kind { name: "vec2", required: &[("x", Float), ("y", Float)], optional: &[] };

const COLOR: (&str, Expected) = ("color", Color);
const FILLED: (&str, Expected) = ("filled", Bool);
const OPACITY: (&str, Expected) = ("opacity", Float);
const SAMPLE: (&str, Expected) = ("sample", Asset(AssetKind::Sample));
const THICKNESS: (&str, Expected) = ("thickness", Float);
const VOLUME: (&str, Expected) = ("volume", Float);

/// Each `at` is from the start of the value that holds this one.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Layout {
    Scalar { at: u64, r#type: String },
    List { at: u64, length: Length, stride: u64, element: Box<Layout> },
    Record { at: u64, fields: BTreeMap<&'static str, Layout> },
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Length {
    Fixed(u32),
    /// The type of the count that the list starts with.
    Stored(&'static str),
}

impl Kind {
    /// `None` unless such a record is inside all the lists and optionals of the type.
    pub(crate) fn layout(&self, ty: &Type, at: u64) -> Option<Layout> {
        match ty.storage() {
            Storage::List(_) => list_layout(ty, at, |element, at| self.layout(element, at)),
            Storage::Optional { value, offset } => {
                let element = Box::new(self.layout(value, offset)?);
                Some(Layout::List { at, length: Length::Stored("Uint8"), stride: 0, element })
            }
            _ => self.record_layout(ty, at),
        }
    }

    fn record_layout(&self, ty: &Type, at: u64) -> Option<Layout> {
        let record = ty.as_record()?;
        let locate = |&(name, expected): &(&'static str, Expected)| {
            let (position, field) = record.field(name)?;
            Some((name, expected.layout(&field.ty, record.offset(position))?))
        };
        let mut fields: BTreeMap<_, _> = self.required.iter().map(locate).collect::<Option<_>>()?;
        fields.extend(self.optional.iter().filter_map(locate));
        Some(Layout::Record { at, fields })
    }
}

impl Expected {
    fn layout(self, ty: &Type, at: u64) -> Option<Layout> {
        let is_met = match self {
            Point => return POINT.record_layout(ty, at),
            List(element) => return list_layout(ty, at, |ty, at| element.layout(ty, at)),
            Bool => *ty == Type::Bool,
            Int => *ty == Type::INT,
            Float => *ty == Type::FLOAT,
            Color => *ty == Type::number(Repr::Bits(Bits::unsigned(32))),
            Text => *ty == Type::String,
            Asset(kind) => *ty == Type::Asset(kind),
            Enum(name) => matches!(ty, Type::Enum(_)) && ty.to_string() == name,
            Tile => matches!(ty, Type::Enum(_)) || ty.repr().is_some_and(Repr::is_integer),
        };
        is_met.then(|| Layout::Scalar { at, r#type: scalar_type(ty) })
    }
}

/// Visits what is inside all the lists and optionals of a value.
pub(crate) fn for_each_record<'a>(value: Flat<'a>, visit: &mut impl FnMut(Flat<'a>)) {
    match value.ty() {
        Type::Record(_) => visit(value),
        _ => value.contents().for_each(|it| for_each_record(it, visit)),
    }
}

fn list_layout(
    ty: &Type,
    at: u64,
    of_element: impl FnOnce(&Type, u64) -> Option<Layout>,
) -> Option<Layout> {
    let Storage::List(list) = ty.storage() else { return None };
    let length = match list.bound.is_exact() {
        true => Length::Fixed(list.bound.capacity()),
        false => Length::Stored("Uint32"),
    };
    let element = Box::new(of_element(list.element, list.offset)?);
    Some(Layout::List { at, length, stride: list.stride, element })
}

fn scalar_type(ty: &Type) -> String {
    let width = 8 * ty.layout().size;
    match ty.storage() {
        Storage::Scalar(ScalarFormat::String) => "String".into(),
        Storage::Scalar(ScalarFormat::Float64) => "Float64".into(),
        Storage::Scalar(ScalarFormat::Integer(bits)) if bits.encoding != Encoding::Unsigned => {
            format!("Int{width}")
        }
        _ => format!("Uint{width}"),
    }
}
