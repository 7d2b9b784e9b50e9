//! A lenient parser for a value that the user types: a literal of RUNS or of JSON.
//!
//! It is type-directed, since only the place's type can tell `12` the number from `12` the string.

use runs_value::{Encoding, EnumType, Repr, Type, Value, json};
use serde_json::{Map, Value as Json};

/// The JSON for the text. Text that is no value of the type is mostly passed on as a string, so
/// that [`json::read`] says what is wrong with it.
pub(crate) fn read(ty: &Type, text: &str) -> Result<Json, json::Error> {
    let (inner, word) = (ty.without_optional(), text.trim());
    let is_optional = inner != ty;
    let bracketed = |open, close| word.strip_prefix(open)?.strip_suffix(close);
    Ok(match inner {
        Type::String if is_optional && matches!(word, "none" | "null") => Json::Null,
        Type::String => unquoted(word).as_deref().unwrap_or(text).into(),
        Type::Enum(enumeration) if let Some(name) = member(enumeration, word) => name.into(),
        Type::TaggedUnion(enumeration) if let Some(json) = read_member(enumeration, word)? => json,
        _ if is_optional && matches!(&*word.to_lowercase(), "" | "none" | "null") => Json::Null,
        Type::Bool if let Ok(truth) = word.to_lowercase().parse::<bool>() => truth.into(),
        Type::Number(number) if let Some(json) = read_number(inner, number.repr, word) => json,
        Type::List(list) if let Some(inside) = bracketed('[', ']') => {
            let elements = items(inside).into_iter().enumerate().map(|(i, item)| {
                read(&list.element, item).map_err(|error| error.inside(&format!("[{i}]")))
            });
            elements.collect::<Result<_, _>>()?
        }
        Type::List(_) | Type::Record(_) | Type::TaggedUnion(_)
            if let Some(inside) = bracketed('{', '}') =>
        {
            read_object(inner, items(inside).into_iter().map(named))?
        }
        _ => unquoted(word).as_deref().unwrap_or(word).into(),
    })
}

/// Text on one line that [`read`] gives back as this very value, which has no children.
pub(crate) fn write(ty: &Type, scalar: &Value) -> String {
    let json = json::write(ty, scalar);
    let needs_no_quotes = |text: &str| {
        !text.contains(char::is_control) && read(ty, text).is_ok_and(|again| again == json)
    };
    match &json {
        Json::Null => "none".into(),
        Json::String(text) if needs_no_quotes(text) => text.clone(),
        other => other.to_string(),
    }
}

fn unquoted(word: &str) -> Option<String> {
    serde_json::from_str(word).ok()
}

/// A member may follow its enum's name or its package's prefix.
fn member<'a>(enumeration: &EnumType, word: &'a str) -> Option<&'a str> {
    let name = word.rsplit(['.', ':']).next()?;
    enumeration.position(name).map(|_| name)
}

fn read_number(ty: &Type, repr: Repr, word: &str) -> Option<Json> {
    // The second minus is the typographer's, which comes with pasted text.
    let word = word.to_lowercase().replace('_', "").replace('−', "-");
    let (sign, unsigned) = match word.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", word.strip_prefix('+').unwrap_or(&word)),
    };
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(|(prefix, radix)| {
        let digits = unsigned.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
        u64::from_str_radix(digits, radix).ok()
    });
    let digits = match (radix, repr, unsigned) {
        // As in the source, a sized integer takes any bit pattern of its width.
        (Some(pattern), Repr::Bits(bits), _)
            if sign.is_empty() && repr.is_integer() && u128::from(pattern) >> bits.width == 0 =>
        {
            return Some(json::write(ty, &Value::Int(bits.from_pattern(pattern))));
        }
        (Some(magnitude), ..) => magnitude.to_string(),
        (_, _, "nan") => return Some("NaN".into()),
        (_, _, "inf" | "infinity" | "∞") => return Some(format!("{sign}Infinity").into()),
        (_, Repr::Bits(bits), "0") if sign == "-" && bits.encoding == Encoding::OnesComplement => {
            return Some("-0".into());
        }
        _ => decimal(unsigned.strip_suffix("fx").unwrap_or(unsigned))?,
    };
    // `serde_json` reads "-0" as the integer 0, which would lose a float's sign.
    let point = if repr.is_float() && digits == "0" { ".0" } else { "" };
    format!("{sign}{digits}{point}").parse().ok().map(Json::Number)
}

/// JSON wants a digit on each side of a point, and no zeros in front.
fn decimal(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let point = if fraction.is_empty() { "" } else { "." };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| format!("{:0>1}{point}{fraction}{exponent}", whole.trim_start_matches('0')))
}

/// `damage`, `damage(6)` or `damage(amount = 6)`. `None` if the text has no such form.
fn read_member(enumeration: &EnumType, word: &str) -> Result<Option<Json>, json::Error> {
    let call = word.strip_suffix(')').and_then(|call| call.split_once('('));
    let (written, arguments) = call.unwrap_or((word, ""));
    let Some(name) = member(enumeration, written.trim()) else {
        return Ok(call.map(|_| written.trim().into()));
    };
    let position = json::find_member(enumeration, name)?;
    let fields = enumeration.fields(position).fields();
    let arguments = items(arguments).into_iter().enumerate().map(|(i, item)| {
        let is_name = |key: &str| key.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
        match (item.split_once('=').filter(|(key, _)| is_name(key)), fields.get(i)) {
            (Some((key, text)), _) => Ok((key.trim(), text)),
            (None, Some(field)) => Ok((&*field.name, item)),
            (None, None) => Err(error(format!("there is no field left for `{item}`"))),
        }
    });
    let object = read_object(enumeration.payload(position), arguments);
    Ok(Some(Json::from_iter([(name, object.map_err(|it| it.inside(name))?)])))
}

/// Splits `name = value`, or the same in JSON.
fn named(item: &str) -> Result<(&str, &str), json::Error> {
    let malformed = || error(format!("expected `name = value`, found `{item}`"));
    let (key, text) = item.split_once(['=', ':']).ok_or_else(malformed)?;
    Ok((key.trim().trim_matches('"'), text))
}

/// Reads the named children of a record, a table or a tagged union.
fn read_object<'a>(
    ty: &Type,
    items: impl Iterator<Item = Result<(&'a str, &'a str), json::Error>>,
) -> Result<Json, json::Error> {
    let mut object = Map::new();
    for item in items {
        let (name, text) = item?;
        let child = match ty {
            Type::Record(record) => record.field(name).map(|(_, field)| &field.ty),
            Type::TaggedUnion(it) => it.position(name).map(|member| it.payload(member)),
            _ => ty.as_list().map(|table| &table.element),
        };
        let value = match child {
            Some(child) => read(child, text.trim()).map_err(|it| it.inside(name))?,
            None => text.into(),
        };
        if object.insert(name.into(), value).is_some() {
            return Err(error(format!("`{name}` is repeated")));
        }
    }
    Ok(object.into())
}

fn error(message: String) -> json::Error {
    json::Error { path: String::new(), message }
}

/// Splits at the commas that are in no string and no brackets. One may follow the last item.
fn items(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let is_separator = |character| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' | '(' => depth += 1,
            ']' | '}' | ')' => depth -= 1,
            ',' => return depth == 0,
            _ => {}
        }
        false
    };
    let mut items: Vec<_> = text.split(is_separator).map(str::trim).collect();
    items.pop_if(|last| last.is_empty());
    items
}
