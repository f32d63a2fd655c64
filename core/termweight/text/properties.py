"""The Unicode properties that `unicodedata` lacks, as the insides of regex character classes.

The tests compare them with the `regex` package's database.
"""

import unicodedata
from functools import cache


def _characters(ranges: str) -> str:
    return "".join(
        "-".join(chr(int(end, 16)) for end in span.split("-")) for span in ranges.split()
    )


# Extended_Pictographic, without those that NFKC spells out (™, ℹ).
PICTOGRAPHS = _characters("""
    A9 AE 2194-2199 21A9-21AA 231A-231B 2328 23CF 23E9-23F3 23F8-23FA 25AA-25AB 25B6 25C0
    25FB-25FE 2600-2604 260E 2611 2614-2615 2618 261D 2620 2622-2623 2626 262A 262E-262F
    2638-263A 2640 2642 2648-2653 265F-2660 2663 2665-2666 2668 267B 267E-267F 2692-2697 2699
    269B-269C 26A0-26A1 26A7 26AA-26AB 26B0-26B1 26BD-26BE 26C4-26C5 26C8 26CE-26CF 26D1
    26D3-26D4 26E9-26EA 26F0-26F5 26F7-26FA 26FD 2702 2705 2708-270D 270F 2712 2714 2716 271D
    2721 2728 2733-2734 2744 2747 274C 274E 2753-2755 2757 2763-2764 2795-2797 27A1 27B0 27BF
    2934-2935 2B05-2B07 2B1B-2B1C 2B50 2B55 3030 303D 1F004 1F02C-1F02F 1F094-1F09F 1F0AF-1F0B0
    1F0C0 1F0CF-1F0D0 1F0F6-1F0FF 1F170-1F171 1F17E-1F17F 1F18E 1F191-1F19A 1F1AF-1F1E5
    1F203-1F20F 1F23C-1F23F 1F249-1F24F 1F252-1F25F 1F266-1F321 1F324-1F393 1F396-1F397
    1F399-1F39B 1F39E-1F3F0 1F3F3-1F3F5 1F3F7-1F3FA 1F400-1F4FD 1F4FF-1F53D 1F549-1F54E
    1F550-1F567 1F56F-1F570 1F573-1F57A 1F587 1F58A-1F58D 1F590 1F595-1F596 1F5A4-1F5A5 1F5A8
    1F5B1-1F5B2 1F5BC 1F5C2-1F5C4 1F5D1-1F5D3 1F5DC-1F5DE 1F5E1 1F5E3 1F5E8 1F5EF 1F5F3
    1F5FA-1F64F 1F680-1F6C5 1F6CB-1F6D2 1F6D5-1F6E5 1F6E9 1F6EB-1F6F0 1F6F3-1F6FF 1F7DC-1F7F0
    1F80C-1F80F 1F848-1F84F 1F85A-1F85F 1F888-1F88F 1F8AE-1F8AF 1F8BC-1F8BF 1F8C2-1F8CF
    1F8D9-1F8FF 1F90C-1F93A 1F93C-1F945 1F947-1F9FF 1FA58-1FA5F 1FA6E-1FAFF 1FC00-1FFFD
""")
SKIN_TONES = _characters("1F3FB-1F3FF")
FLAG_LETTERS = _characters("1F1E6-1F1FF")

# Default_Ignorable_Code_Point and Cf, without the Prepended_Concatenation_Marks, which show.
INVISIBLES = _characters("""
    AD 34F 61C 115F-1160 17B4-17B5 180B-180F 200B-200F 202A-202E 2060-206F 3164 FE00-FE0F FEFF
    FFA0 FFF0-FFFB 13430-1343F 1BCA0-1BCA3 1D173-1D17A E0000-E0FFF
""")

# A letter in these ranges is Han, kana, Bopomofo, Yi, Tangut, Nüshu, Javanese or Balinese, or
# has Line_Break=SA (Thai, Lao, Khmer, Myanmar and the Tai scripts).
UNSPACED = _characters("""
    E01-EDF 1000-108E 1780-17DC 1950-19C9 1A20-1B4C 3005-312F 31A0-A48C A984-A9B2 A9E0-A9FE
    AA60-AADD F900-FAD9 FF66-FF9F 11700-11746 16FE0-18AFF 18D00-18DF2 1AFF0-1B2FB 20000-33479
""")
# Korean has spaces, but its particles and endings are joined to the word before them.
HANGUL = _characters("1100-11FF 3131-318E A960-A97C AC00-D7FB FFA0-FFDC")

# Hebrew points and accents; Arabic tatweel, short vowels and Quranic signs. Hamza and madda stay.
OPTIONAL_MARKS = _characters("""
    591-5BD 5BF 5C1-5C2 5C4-5C5 5C7 610-61A 640 64B-652 656-65E 670 6D6-6DC 6DF-6E4 6E7-6E8
    6EA-6ED 898-89F 8CA-8E1 8E3-8FF FB1E
""")

# Signs, fractions and numbered bullets that NFKC spells out in letters or digits (™, ½, ①, ㎏), and
# the Arabic ligatures of whole words. Each is a word of its own.
SPELLED_OUT = _characters("""
    BC-BE 20A8 2100-2101 2103 2105-2106 2109 2116 2120-2122 2139 213B 2150-215F 2189 2460-24B5 24EA
    3192-319F 3200-321E 3220-3247 3250-327E 3280-32CF 32FF-33FF FDF0-FDFC 1F100-1F10A 1F110-1F12E
    1F14A-1F14F 1F16A-1F16C 1F190 1F200-1F202 1F210-1F23B 1F240-1F248 1F250-1F251
""")
# Letters in circles, squares or outlines. A run of them is a word.
ENCLOSED_LETTERS = _characters("24B6-24E9 32D0-32FE 1CCD6-1CCEF 1F130-1F149")
SUPERSCRIPT_DIGITS = _characters("B2-B3 B9 2070 2074-2079")
SUBSCRIPT_DIGITS = _characters("2080-2089")
# Accents that stand alone. NFKC makes each a space and a mark, which would join the next word.
SPACING_ACCENTS = _characters("""
    A8 AF B4 B8 2D8-2DD 37A 384-385 1FBD 1FBF-1FC1 1FCD-1FCF 1FDD-1FDF 1FED-1FEE 1FFD-1FFE 2017 203E
    309B-309C FE49-FE4C FFE3
""")
TYPED_FOR_APOSTROPHES = _characters("B4 384 1FBD 1FBF 1FFD")
# The letters and digits that spell a region after a black flag, and the character that ends them.
FLAG_TAGS, LAST_FLAG_TAG = _characters("E0030-E0039 E0061-E007A"), "\U000e007f"

LATIN_AND_GREEK = _characters("41-5A 61-7A C0-D6 D8-F6 F8-2AF 370-3FF 1D00-1D7F 1E00-1FFF")
LATIN_BEYOND_ASCII = _characters("C0-2AF 1D00-1EFF 2C60-2C7F A720-A7FF AB30-AB6F 1DF00-1DFFF")
DIACRITICS = _characters("300-36F 1AB0-1AFF 1DC0-1DFF")

_FIRST_COMBINING = "\u0300"
_HANGUL_VOWELS_AND_FINALS = range(0x1161, 0x11C3)


def combines_backwards(character: str) -> bool:
    """Whether normalising may merge this character with, or move it past, the one before."""
    first = unicodedata.normalize("NFKD", character)[0]
    return bool(unicodedata.combining(first)) or composes_backwards(character)


def composes_backwards(character: str) -> bool:
    """Whether normalising may merge this character with the one before."""
    first = unicodedata.normalize("NFKD", character)[0]
    return first >= _FIRST_COMBINING and ord(first) in _second_halves()


@cache
def _second_halves() -> frozenset[int]:
    first_two_planes = map(chr, range(0x20000))
    spellings = filter(None, map(unicodedata.decomposition, first_two_planes))
    pairs = (spelling.split() for spelling in spellings if spelling[0] != "<")
    seconds = (int(pair[1], 16) for pair in pairs if len(pair) == 2)
    return frozenset((*seconds, *_HANGUL_VOWELS_AND_FINALS))
