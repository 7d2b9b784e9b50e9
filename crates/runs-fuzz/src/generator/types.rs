//! The types of a generated program.

use std::fmt;

use super::Generator;

pub const NUMBERS: [&str; 19] = [
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "twos5",
    "ones3",
    "ones18",
    "ones32",
    "fixed16",
    "twos12_fixed",
    "twos32_fixed",
    "ones20_fixed",
    "float",
    "float32",
];

pub const NUMBER_DECLARATIONS: &str = "\
type twos5\n  width: 5\n\
type ones3\n  width: 3\n  complement: ones\n\
type ones18\n  width: 18\n  complement: ones\n\
type ones32\n  width: 32\n  complement: ones\n\
type twos12_fixed\n  width: 12\n  fraction_bits: 4\n\
type twos32_fixed\n  width: 32\n  fraction_bits: 29\n\
type ones20_fixed\n  width: 20\n  complement: ones\n  fraction_bits: 8\n";

pub(super) const MEMBERS: [&str; 3] = ["idle", "flying", "lost"];

#[derive(Clone, PartialEq)]
pub(super) enum Ty {
    Bool,
    String,
    Mode,
    Number(&'static str),
    Optional(Box<Ty>),
    /// Every list has room for three elements.
    List(Box<Ty>, Bound),
    /// Indexed by a `mode`.
    Table(Box<Ty>),
    Record(usize),
    /// An enum with fields.
    Union(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Exactly(usize),
    AtMost(usize),
    Open,
    /// Open, and changed only in the fields of its elements, which may be wider than they seem.
    Narrow,
}

#[derive(Clone)]
pub(super) struct Record {
    pub fields: Vec<(String, Ty)>,
    /// The record whose fields these are some of.
    pub narrows: Option<usize>,
    pub is_vector: bool,
}

impl Ty {
    pub(super) fn list(&self, bound: Bound) -> Ty {
        Ty::List(Box::new(self.clone()), bound)
    }

    /// Whether its capacity is left to the analyzer.
    pub(super) fn is_open(&self) -> bool {
        matches!(self, Ty::List(_, Bound::Open | Bound::Narrow))
    }
}

pub(super) fn is_float(number: &str) -> bool {
    number.starts_with("float")
}

pub(super) fn is_integer(number: &str) -> bool {
    !is_float(number) && !number.contains("fixed")
}

impl Generator {
    pub(super) fn declare_types(&mut self) {
        self.text += NUMBER_DECLARATIONS;
        self.indented("enum mode", |this| MEMBERS.iter().for_each(|member| this.line(member)));
        // A record that holds this is too large for registers.
        for (name, field) in [("ballast", "ounces = {}"), ("ounces", "uint8 = 7")] {
            self.indented(format!("record {name}"), |this| {
                (0..16).for_each(|i| this.line(format!("b{i}: {field}")));
            });
        }
        self.pool = (0..3).map(|_| self.scalar_type()).collect();
        if self.is_alias_heavy {
            let number = Ty::Number("int32");
            self.pool = vec![number.list(Bound::AtMost(3)), number];
        }
        for _ in 0..self.rng.usize(1..if self.is_alias_heavy { 3 } else { 4 }) {
            let wide = self.declare_record();
            let narrow = self.declare_narrower(wide);
            let list = self.bound();
            self.pool.extend([Ty::Record(wide), Ty::Record(wide).list(list), Ty::Record(narrow)]);
            let derived = self.derived_type();
            self.pool.push(derived);
            if self.chance(60) {
                let union = self.declare_union();
                let list = union.list(self.bound());
                self.pool.extend([union, list]);
            }
        }
    }

    pub(super) fn declare_identities(&mut self) {
        for (i, ty) in self.identities.clone().iter().enumerate() {
            self.line(format!(
                "processor as_{i}\n  inputs:\n    a: {ty}\n  outputs:\n    b: {ty}\n  output b = a"
            ));
        }
    }

    pub(super) fn number_type(&mut self) -> &'static str {
        let used =
            self.pool.iter().filter_map(|ty| if let Ty::Number(n) = ty { Some(*n) } else { None });
        let choices: Vec<_> = used.chain([self.rng.choice(NUMBERS).unwrap()]).collect();
        self.pick(&choices)
    }

    pub(super) fn any_type(&mut self) -> Ty {
        self.pick(&self.pool.clone())
    }

    pub(super) fn local_type(&mut self) -> Ty {
        match self.any_type() {
            Ty::List(element, _) if self.chance(50) => element.list(Bound::Open),
            ty => ty,
        }
    }

    /// The type of an input or an output.
    pub(super) fn port_type(&mut self) -> Ty {
        match self.any_type() {
            Ty::List(element, _) if self.chance(70) => match self.narrower(&element) {
                Some(narrow) if self.chance(50) => narrow.list(Bound::Narrow),
                _ => element.list(Bound::Open),
            },
            ty => ty,
        }
    }

    /// Whether a `from` can be stored or passed as a `to`, with no chance of a fault.
    pub(super) fn fits(&self, from: &Ty, to: &Ty) -> bool {
        match (from, to) {
            (Ty::Record(from), Ty::Record(to)) => {
                from == to || self.records[*to].narrows == Some(*from)
            }
            (Ty::Optional(from), Ty::Optional(to)) => self.fits(from, to),
            (_, Ty::Optional(to)) => self.fits(from, to),
            (Ty::List(from, inner), Ty::List(to, outer)) => {
                let is_within = match (*inner, *outer) {
                    (_, Bound::Open | Bound::Narrow) => true,
                    (Bound::Exactly(n) | Bound::AtMost(n), Bound::AtMost(most)) => n <= most,
                    _ => inner == outer,
                };
                is_within && self.fits(from, to)
            }
            _ => from == to,
        }
    }

    fn narrower(&self, ty: &Ty) -> Option<Ty> {
        let narrows = |record: &Record| record.narrows.map(Ty::Record).as_ref() == Some(ty);
        self.records.iter().position(narrows).map(Ty::Record)
    }

    pub(super) fn scalar_type(&mut self) -> Ty {
        match self.rng.u32(..10) {
            0 => Ty::Bool,
            1 => Ty::String,
            2 => Ty::Mode,
            _ => Ty::Number(self.rng.choice(NUMBERS).unwrap()),
        }
    }

    fn bound(&mut self) -> Bound {
        let count = self.rng.usize(3..6);
        if self.chance(40) { Bound::Exactly(count) } else { Bound::AtMost(count) }
    }

    fn derived_type(&mut self) -> Ty {
        match self.any_type() {
            ty @ Ty::Optional(_) => ty.list(self.bound()),
            ty if self.chance(20) => Ty::Table(Box::new(ty)),
            ty if self.chance(40) => Ty::Optional(Box::new(ty)),
            ty => ty.list(self.bound()),
        }
    }

    fn declare_record(&mut self) -> usize {
        let vector = self.chance(20).then(|| Ty::Number(self.number_type()));
        let fields = (0..self.rng.usize(2..5)).map(|_| {
            let ty = match &vector {
                Some(number) => number.clone(),
                None if self.chance(30) => self.derived_type(),
                None => self.any_type(),
            };
            (self.name("f"), ty)
        });
        let record =
            Record { fields: fields.collect(), narrows: None, is_vector: vector.is_some() };
        self.pool.extend(
            record.fields.iter().map(|(_, ty)| ty.clone()).filter(|ty| matches!(ty, Ty::List(..))),
        );
        let is_padded = vector.is_none() && self.chance(25);
        self.declare(record, is_padded)
    }

    fn declare_narrower(&mut self, wide: usize) -> usize {
        let mut record = Record { narrows: Some(wide), ..self.records[wide].clone() };
        self.rng.shuffle(&mut record.fields);
        record.fields.truncate(self.rng.usize(1..record.fields.len()));
        for (_, ty) in &mut record.fields {
            let narrower = match &*ty {
                Ty::Optional(inner) => {
                    self.narrower(inner).map(|inner| Ty::Optional(Box::new(inner)))
                }
                ty => self.narrower(ty),
            };
            *ty = narrower.filter(|_| self.chance(50)).unwrap_or(ty.clone());
        }
        let is_padded = self.text.ends_with("= {}\n") && self.chance(50);
        self.declare(record, is_padded)
    }

    fn declare(&mut self, record: Record, is_padded: bool) -> usize {
        let index = self.records.len();
        self.indented(format!("record {}", Ty::Record(index)), |this| {
            for (name, ty) in &record.fields {
                let has_default = matches!(ty, Ty::Number(_)) && this.chance(30);
                this.line(format!("{name}: {ty}{}", if has_default { " = 1" } else { "" }));
            }
            if is_padded {
                this.line("ballast: ballast = {}");
            }
        });
        self.records.push(record);
        index
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Bool => f.write_str("bool"),
            Ty::String => f.write_str("string"),
            Ty::Mode => f.write_str("mode"),
            Ty::Number(name) => f.write_str(name),
            Ty::Optional(inner) => write!(f, "{inner}?"),
            Ty::Record(index) => write!(f, "r{index}"),
            Ty::Union(index) => write!(f, "u{index}"),
            Ty::List(..) | Ty::Table(_) => {
                let (mut element, mut bounds) = (self, String::new());
                while let Ty::List(inner, _) | Ty::Table(inner) = element {
                    bounds += &match element {
                        Ty::List(_, Bound::Exactly(count)) => format!("[{count}]"),
                        Ty::List(_, Bound::AtMost(count)) => format!("[max: {count}]"),
                        Ty::List(..) => "[]".into(),
                        _ => "[mode]".into(),
                    };
                    element = inner;
                }
                write!(f, "{element}{bounds}")
            }
        }
    }
}
