"""Text from bytes, in the encodings that people's tools save."""

from yomp._runtime.errors import InputError

MAX_TEXT_BYTES = 1 << 30
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp949"]


def decode(data: bytes, name: str) -> str:
    """The text, with every line ending as a newline and no byte order mark."""
    import charset_normalizer

    # Grids of numbers look like noise to it, so no reading is ruled out as messy.
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    # They come best first, but a lone minus sign or tick in UTF-8 ranks below its garbled twin.
    best = max(readings, key=lambda reading: reading.encoding == "utf_8" and not data.isascii(), default="\0")
    if "\0" in (text := str(best)):
        raise InputError(f"{name} is not a text file, or is damaged or cut off. Save it again as UTF-8 text.")
    return normalise(text)


def normalise(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")  # Ctrl-Z ends a DOS file
