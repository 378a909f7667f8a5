"""Read whole numbers from text, fast enough for contest input."""

from yomp._runtime.abi import BytePointer, IntegerPointer
from yomp._runtime.compiler import kernel


@kernel
def scan_integers(text: BytePointer, length: int, values: IntegerPointer, line_ends: IntegerPointer) -> int:
    """Fill `values`, and for each line the count of values up to its end. The text ends with a newline.

    Gives -1, or the offset of the first byte that is no part of a number of at most 15 digits.
    """
    count = line = value = digits = 0
    negative = False
    for at in range(length):
        byte = text[at]
        if 48 <= byte <= 57 and digits < 15:
            value = value * 10 + (byte - 48)
            digits += 1
        elif byte == 45 and digits == 0 and not negative:
            negative = True
        elif (byte == 32 or 9 <= byte <= 13) and (digits or not negative):
            if digits:
                values[count] = -value if negative else value
                count += 1
            if byte == 10:
                line_ends[line] = count
                line += 1
            value, digits, negative = 0, 0, False
        else:
            return at
    return -1
