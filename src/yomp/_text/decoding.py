"""Text from bytes, in the encodings that people's tools save."""

import codecs
import contextlib

from yomp._runtime.errors import InputError

MAX_TEXT_BYTES = 1 << 30
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SAMPLE = 1 << 20


def decode(data: bytes, name: str) -> str:
    """UTF-8, UTF-16, CP949 or Windows-1252, with every line ending as a newline and no byte order mark."""
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{name}, line {line}: the text is damaged or cut off. Save it again as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{name} is not a text file, or is damaged. Save it as UTF-8 text.")
    return normalise(text)


def normalise(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")  # Ctrl-Z ends a DOS file


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > len(data[:4096]) // 8:
        return "utf-16-le" if odd > even else "utf-16-be"
    if data.isascii():
        return "ascii"
    with contextlib.suppress(UnicodeDecodeError):
        data.decode("utf-8")
        return "utf-8"
    with contextlib.suppress(UnicodeDecodeError):
        # Accented Latin text can be valid CP949 too, but it then lands on rare syllables and Chinese characters.
        pairs = [letter.encode("cp949") for letter in data.decode("cp949")[:_SAMPLE] if not letter.isascii()]
        if 2 * sum(0xA1 <= pair[0] <= 0xC8 and pair[1] >= 0xA1 for pair in pairs) > len(pairs):
            return "cp949"
    return "cp1252"
