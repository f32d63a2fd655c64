"""The stop lists that `stop_words` takes by name."""

from collections.abc import Callable, Iterable

from termweight.text.folding import LETTER_FORMS

# The Glasgow Information Retrieval Group's list, as scikit-learn has it. A test holds the two
# equal. Importing it from there would add a second to every command.
_ENGLISH = """
    a about above across after afterwards again against all almost alone along already also although
    always am among amongst amoungst amount an and another any anyhow anyone anything anyway
    anywhere are around as at back be became because become becomes becoming been before beforehand
    behind being below beside besides between beyond bill both bottom but by call can cannot cant co
    con could couldnt cry de describe detail do done down due during each eg eight either eleven
    else elsewhere empty enough etc even ever every everyone everything everywhere except few
    fifteen fifty fill find fire first five for former formerly forty found four from front full
    further get give go had has hasnt have he hence her here hereafter hereby herein hereupon hers
    herself him himself his how however hundred i ie if in inc indeed interest into is it its itself
    keep last latter latterly least less ltd made many may me meanwhile might mill mine more
    moreover most mostly move much must my myself name namely neither never nevertheless next nine
    no nobody none noone nor not nothing now nowhere of off often on once one only onto or other
    others otherwise our ours ourselves out over own part per perhaps please put rather re same see
    seem seemed seeming seems serious several she should show side since sincere six sixty so some
    somehow someone something sometime sometimes somewhere still such system take ten than that the
    their them themselves then thence there thereafter thereby therefore therein thereupon these
    they thick thin third this those though three through throughout thru thus to together too top
    toward towards twelve twenty two un under until up upon us very via was we well were what
    whatever when whence whenever where whereafter whereas whereby wherein whereupon wherever
    whether which while whither who whoever whole whom whose why will with within without would yet
    you your yours yourself yourselves
"""

# Each paragraph is a word class: determiners, pronouns, prepositions, conjunctions, auxiliaries,
# and grammatical adverbs and particles. Words that are as often content words (like, mine, past,
# أم) are left out.
_ENGLISH_FUNCTION_WORDS = """
    a an the this that these those all another any both each either enough every few fewer less
    many more most much neither no other others several some such

    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves oneself who whom whose
    which what whoever whichever whatever anybody anyone anything everybody everyone everything
    nobody none nothing somebody someone something

    about above across after against along amid among amongst around as at before behind below
    beneath beside besides between beyond by despite down during except for from in inside into of
    off on onto out outside over per since through throughout till to toward towards under
    underneath unlike until up upon versus via with within without

    and but nor or so yet although because if lest than though unless whereas whether while whilst

    am is are was were be been being do does did doing have has had having can cannot could may
    might must ought shall should will would

    how when where why whenever wherever here there then also even ever however just never not only
    quite rather therefore thus too very
"""
_BEFORE_NOT = """
    ai are ca could did does do had has have is might must need ought sha should was were wo would
"""
_BEFORE_CLITIC = "i we you he she it they that there here who what when where why how"
_ARABIC_FUNCTION_WORDS = """
    هذا هذه هذان هذين هاتان هاتين هؤلاء ذلك ذاك تلك أولئك كل كلا كلتا بعض جميع أي غير بهذا بهذه
    لهذا لهذه بذلك بكل لكل بأي لأي أكثر أقل أخرى عدة معظم

    أنا نحن أنت أنتما أنتم أنتن هو هي هى هما هم هن الذي الذى التي التى اللذان اللذين اللتان اللتين
    الذين اللاتي اللواتي اللائي ما ماذا

    ب ل من إلى عن على في فى مع حتى منذ عند لدى بين قبل بعد فوق تحت أمام وراء حول خلال دون ضد عبر نحو
    ضمن مثل أثناء تجاه عقب بالرغم
    سوى رغم بلا بدون بما مما عما فيما لمن ممن بي لي مني عني معي عندي لدي منا عنا

    و ف أو ثم بل لكن أن إن كأن لأن بأن إذا إذ لو لولا كي لكي لئن أما إما إلا حيث حين حينما عندما
    بينما بعدما كلما كما لما مهما لذا لذلك

    كان كانت كانا كانوا كنت كنا كنتم يكون تكون أكون نكون يكونون يكن تكن سيكون ستكون ليس ليست ليسوا
    لست لسنا تم يتم

    لا لم لن قد لقد سوف هل يا أيها كيف كم متى أين لماذا هنا هناك هنالك هكذا كذلك أيضا فقط جدا
"""
_BEFORE_PRONOUN = """
    ب ل في من عن مع إلي علي لدي عند بين خلال حول بعد ضد بعض جميع غير أن إن لأن بأن لكن كأن
"""
_ATTACHED_PRONOUNS = "ه ها هما هم هن ك كما كم نا"
# These look like a function word with a prefix or a pronoun, but are mostly content words.
_ARABIC_CONTENT_WORDS = "فتحت فلك فكي فهم ولدي ولي وهن"


def _function_words() -> set[str]:
    english = _ENGLISH_FUNCTION_WORDS.split()
    # A bare 's is the possessive too. A bare 't or 'd would also drop those of "T cell" and "3 D".
    contracted = ["'s", "'ll", "'re", "'ve", "i'm", "let's"]
    contracted += [f"{verb}n{end}" for verb in _BEFORE_NOT.split() for end in ("'t", "t")]
    clitics = ("s", "d", "ll", "re", "ve")
    contracted += [f"{word}'{end}" for word in _BEFORE_CLITIC.split() for end in clitics]
    contracted += [f"{verb}'ve" for verb in ("could", "might", "must", "should", "would")]
    english += [word.replace("'", mark) for word in contracted for mark in "'\u2019"]

    arabic = _ARABIC_FUNCTION_WORDS.split()
    arabic += [word + end for word in _BEFORE_PRONOUN.split() for end in _ATTACHED_PRONOUNS.split()]
    arabic += [prefix + word for word in arabic for prefix in "وف"]
    without_hamza = str.maketrans(LETTER_FORMS["arabic"])
    arabic += [word.translate(without_hamza) for word in arabic]
    return {*english, *map(str.capitalize, english), *arabic} - {*_ARABIC_CONTENT_WORDS.split()}


STOP_LISTS: dict[str, Callable[[], Iterable[str]]] = {
    "english": _ENGLISH.split,
    "function_words": _function_words,
}
