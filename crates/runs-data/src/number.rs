//! Numbers as spreadsheets show them, such as `1.234,5` and `12%`.

/// What a file has before its decimals, which decides what `1,234` and `1.234` mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decimals {
    Point,
    Comma,
    /// No number shows it, but the file's delimiter suggests this mark.
    Probably(char),
}

pub(crate) enum NumberError {
    Malformed,
    Ambiguous,
    /// For an integer.
    Percentage,
}

const THOUSANDS_SEPARATORS: [char; 7] = ['.', ',', ' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// What the last `.` or `,` of a number is.
enum Mark {
    Decimal(char),
    /// Or there is none.
    Thousands,
    Either(char),
}

impl Decimals {
    pub(crate) fn is_comma(self) -> bool {
        matches!(self, Decimals::Comma | Decimals::Probably(','))
    }

    /// What these numbers show, if they agree.
    pub(crate) fn shown_by<'a>(numbers: impl Iterator<Item = &'a str>) -> Option<Decimals> {
        let mut marks = numbers.filter_map(|text| {
            match last_mark(text.trim_end_matches('%').trim_matches(['+', '-', '−', ' '])) {
                Mark::Decimal(mark) if to_json(text, Decimals::Point, false).is_ok() => Some(mark),
                _ => None,
            }
        });
        let first = marks.next()?;
        let decimals = if first == ',' { Decimals::Comma } else { Decimals::Point };
        marks.all(|mark| mark == first).then_some(decimals)
    }

    fn is_decimal(self, mark: char, is_integer: bool) -> Result<bool, NumberError> {
        match self {
            Decimals::Point => Ok(mark == '.'),
            Decimals::Comma => Ok(mark == ','),
            Decimals::Probably(likely) if mark == likely && !is_integer => Ok(true),
            Decimals::Probably(likely) if mark != likely && is_integer => Ok(false),
            Decimals::Probably(_) => Err(NumberError::Ambiguous),
        }
    }
}

/// The same number as JSON writes it, with no digit lost.
pub(crate) fn to_json(
    text: &str,
    decimals: Decimals,
    is_integer: bool,
) -> Result<String, NumberError> {
    let percentage = text.strip_suffix('%').map(str::trim_end);
    let signed = percentage.unwrap_or(text);
    let (sign, unsigned) = match signed.strip_prefix(['-', '−']) {
        Some(rest) => ("-", rest),
        None => ("", signed.strip_prefix('+').unwrap_or(signed)),
    };
    let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| NumberError::Malformed)?;
    let mark = match last_mark(digits) {
        Mark::Either(mark) if digits == unsigned => {
            decimals.is_decimal(mark, is_integer)?.then_some(mark)
        }
        Mark::Decimal(mark) | Mark::Either(mark) => Some(mark),
        Mark::Thousands => None,
    };
    let (whole, fraction) = mark.and_then(|mark| digits.rsplit_once(mark)).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(THOUSANDS_SEPARATORS).collect();
    let is_grouped =
        (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let whole = groups.concat();
    let is_well_formed = (groups.len() == 1 || is_grouped)
        && whole.len() + fraction.len() > 0
        && are_digits(&whole)
        && are_digits(fraction);
    if !is_well_formed {
        return Err(NumberError::Malformed);
    }
    if percentage.is_some() && is_integer {
        return Err(NumberError::Percentage);
    }
    let mut json = format!("{sign}{:0>1}", whole.trim_start_matches('0'));
    if !fraction.is_empty() {
        json = format!("{json}.{fraction}");
    }
    Ok(match i64::from(exponent) - if percentage.is_some() { 2 } else { 0 } {
        0 => json,
        exponent => format!("{json}e{exponent}"),
    })
}

fn last_mark(digits: &str) -> Mark {
    let Some(at) = digits.rfind(['.', ',']) else { return Mark::Thousands };
    let (before, mark, after) =
        (&digits[..at], char::from(digits.as_bytes()[at]), &digits[at + 1..]);
    let may_be_group = (1..=3).contains(&before.len()) && !before.starts_with('0');
    if before.contains(mark) {
        Mark::Thousands
    } else if may_be_group && after.len() == 3 && are_digits(before) && are_digits(after) {
        Mark::Either(mark)
    } else {
        Mark::Decimal(mark)
    }
}

fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
