"""Hypothesis strategies for text that is hard to normalise and to split."""

import unicodedata

from hypothesis import strategies as st

AWKWARD = (
    "aeiIkKsS z_019 \t\n\r.'-#\x00\x1c\x85\xa0\u2028\u3000"
    "éÉłØǿœßẞſİıǰǅŉﬁĲªµ½²₂ⓐ´¨™ℹÅ㌀ﷺ"
    "\u0300\u0301\u0307\u0308\u0323\u0327\u0338\u0345\u034f\u20e3"
    "ΣσςΑάᾳΐйЙиѓг"
    "أإآٱاكيىکیۀ\u064e\u064b\u0651\u0654\u0653\u0640\ufe70\ufefb\u0600שׁ\u05b4\ufb2a"
    "कढ\u093c\u093f\u094dக\u0bc6\u0bbe\u09c7\u09be"
    "我喜猫々〇𠀀がかｶﾞー\u3099กน\u0e49\u0e33๑"
    "가\u1100\u1161\u11a8ㄱㅏ\u3164"
    "👍🏽👨❤©🇫🇷\ufe0f\u200d\u200d\u200c\u200b\xad\ufeff\u202e\U000e0067\ud800"
)
_assigned = st.characters().filter(lambda each: unicodedata.category(each) != "Cn")
_characters = st.one_of(st.sampled_from(AWKWARD), st.sampled_from(AWKWARD), _assigned)

texts = st.lists(_characters, max_size=30).map("".join)
collections = st.lists(texts, min_size=1, max_size=6)
