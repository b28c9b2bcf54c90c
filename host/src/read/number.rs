//! Numbers as people write them: decimal commas, thousands separators, typographic minus signs.

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::cell;

/// What stands between a number's whole part and its fraction.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl DecimalMark {
    pub(super) const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// The decimal mark, and the one that then groups thousands.
    fn characters(self) -> (char, char) {
        match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        }
    }

    /// The mark that `cell` must have been written with, if only one makes it a number.
    pub(super) fn shown_by(cell: &[u8]) -> Option<Self> {
        memchr::memchr2(b'.', b',', cell)?;
        let text = cell::text(cell);
        let digits = split_unit(&text).map_or(&*text, |(digits, _)| digits);
        match Self::BOTH.map(|mark| parse(digits.as_bytes(), mark).is_some()) {
            [true, false] => Some(Self::Point),
            [false, true] => Some(Self::Comma),
            _ => None,
        }
    }
}

#[inline(always)]
pub fn parse(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    parse_short(cell, mark).or_else(|| parse_any(cell, mark))
}

/// What loggers write: up to 15 digits, and no exponent. Both the digits and the power of ten are
/// then exact in f64, so their quotient is correctly rounded.
#[inline(always)]
fn parse_short(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let is_negative = *cell.first()? == b'-';
    let text = &cell[usize::from(is_negative)..];
    if text.len() > POWERS.len() || !text.first()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut decimals) = (0_i64, None);
    for (at, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = digits * 10 + i64::from(byte - b'0');
        } else if char::from(byte) != mark.characters().0
            || decimals.replace(text.len() - 1 - at).is_some()
        {
            return None;
        }
    }
    let sign = if is_negative { -1.0 } else { 1.0 };
    Some(sign * digits as f64 / POWERS[decimals.unwrap_or(0)])
}

fn parse_any(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    let plain = match mark {
        DecimalMark::Point => fast_float2::parse(cell).ok(),
        DecimalMark::Comma => parse_plain_comma(cell),
    };
    plain.or_else(|| parse_decorated(cell, mark))
}

fn parse_plain_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 32];
    let copy = buffer.get_mut(..cell.len())?;
    for (to, &from) in copy.iter_mut().zip(cell) {
        *to = match from {
            b',' => b'.',
            b'.' => return None,
            other => other,
        };
    }
    fast_float2::parse(copy).ok()
}

#[cold]
fn parse_decorated(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    cell.iter().find(|byte| byte.is_ascii_digit())?;
    let (decimal, thousands) = mark.characters();
    let text = cell::text(cell);
    let text = text.split_once(" #").map_or(&*text, |(number, _remark)| number.trim_end());
    let (sign, unsigned) = match text.strip_prefix(['-', '−', '–']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, rest) =
        unsigned.split_at(unsigned.find([decimal, 'e', 'E']).unwrap_or(unsigned.len()));

    let mut groups = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']);
    let leading = groups.next()?;
    let may_lead =
        (1..=3).contains(&leading.len()) && !leading.starts_with('0') && !rest.contains(['e', 'E']);
    let mut plain = format!("{sign}{leading}");
    for group in groups {
        if !may_lead || group.len() != 3 {
            return None;
        }
        plain.push_str(group);
    }
    if rest.contains(thousands) || leading.starts_with(['+', '-']) {
        return None;
    }
    plain.extend(rest.chars().map(|character| match character {
        ',' => '.',
        '−' => '-',

        other => other,
    }));
    fast_float2::parse(plain).ok()
}

/// Cuts `12.5 V`, `45%` or `$3` into what may be a number, and its unit.
pub fn split_unit(text: &str) -> Option<(&str, &str)> {
    const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
    if let Some(amount) = text.strip_prefix(CURRENCIES) {
        return Some((amount.trim_start(), &text[..text.len() - amount.len()]));
    }
    let starts_unit = |&(at, character): &(usize, char)| {
        let is_exponent = matches!(character, 'e' | 'E')
            && text[at + 1..]
                .starts_with(|next: char| next.is_ascii_digit() || "+-".contains(next));
        let is_symbol = "%°‰℃".contains(character) || CURRENCIES.contains(&character);
        (character.is_alphabetic() || is_symbol) && !is_exponent
    };
    let (amount, unit) = text.split_at(text.char_indices().find(starts_unit)?.0);
    let has_digits = unit.trim_end_matches(['2', '3']).contains(|c: char| c.is_ascii_digit());
    (!amount.is_empty() && !has_digits).then_some((amount.trim_end(), unit))
}

/// Whether `cell` is a number under either decimal mark.
pub fn is_number(cell: &[u8]) -> bool {
    DecimalMark::BOTH.into_iter().any(|mark| parse(cell, mark).is_some())
}

/// The unit of `text`, if it is a number with a unit.
pub fn unit(text: &str) -> Option<&str> {
    split_unit(text).filter(|(amount, _)| is_number(amount.as_bytes())).map(|(_, unit)| unit)
}

/// Whether `text` is a number with something around it, such as `12.5x`, `<0.1` or `(3)`.
pub fn resembles_number(text: &str) -> bool {
    let core = text.trim_matches(|character: char| !character.is_alphanumeric());
    is_number(core.as_bytes()) || unit(core).is_some()
}
