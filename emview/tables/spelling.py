"""How people write numbers and blanks. Each pattern suits both `re` and Arrow's RE2."""

import re

# Blank wherever they stand. "None" or "-" may be a real answer, so only among numbers.
BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat", "?", "\\n", "缺失")
BLANKS_AMONG_NUMBERS = (
    *BLANKS,
    *("none", "nil", "missing", "n.a.", "n.a", "-nan", "-", "--", "---", "–", "—", "——", "."),
    *("..", "...", "/", "无", "空"),
)

CURRENCY = "(?:[A-Z]{0,2}[$]|[€£¥￥₹₩₽₺₫₴₪฿元円]|zł|Kč|kr|USD|EUR|GBP|CNY|RMB|CHF|JPY)"
UNIT = "(?:[mcµμk]m|[mk]g|m[lLs]|ft|lbs?|min|°[CF]?|℃|岁|米|厘米|克|千克|公斤| [mgsh])"
SIGN = f"{CURRENCY}|{UNIT}$|[%％]"
GAP = "[ \u00a0\u202f\u2009]"
GROUPING = "[ \u00a0\u202f\u2009'’]"


def _number(decimal: str, thousands: str) -> str:
    grouped = (
        f"[1-9][0-9]{{0,2}}(?:(?:[{thousands}]|{GROUPING})[0-9]{{3}})+"
        f"|[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"  # Indian: 12,34,567
    )
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    sign, before, after = (
        "[-+−–]",
        f"(?:{CURRENCY}{GAP}*)?",
        f"(?:{GAP}*(?:{CURRENCY}|{UNIT}|[%％]))?",
    )
    return (
        f"^(?:(?:{sign}?{before}|{before}{sign}){digits}(?:[eE][-+]?[0-9]+)?{after}"
        f"|{before}[(]{before}{digits}{after}[)]"  # An accountant's negative.
        f"|{digits}-)$"
    )


NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
PLAIN_NUMBER = r"^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
# Digits that a number would not keep: leading zeros, or more of them than a float holds.
DIGIT_CODE = "^(?:0[0-9]+|[0-9]{16,})$"

_ANY_NUMBER = re.compile(f"{NUMBER['.']}|{NUMBER[',']}|^[-+]?[iI]nf$")


def is_number(cell: str) -> bool:
    return len(cell) < 400 and _ANY_NUMBER.match(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in BLANKS_AMONG_NUMBERS and not is_number(cell)
