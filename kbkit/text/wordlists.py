"""The English words that reading a text's structure depends on."""

import re
from collections.abc import Iterable
from itertools import groupby


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for any of these whole words, the longest first. `_` stands for a space."""
    ordered = sorted(phrases, key=lambda phrase: (phrase[0], -len(phrase), phrase))
    # Grouped by first letter, so that the engine tries few of them at each word.
    groups = (
        re.escape(first) + "(?:" + "|".join(re.escape(p[1:].replace("_", " ")) for p in rest) + ")"
        for first, rest in groupby(ordered, key=lambda phrase: phrase[0])
    )
    return rf"(?:(?<![\w-])(?:{'|'.join(groups)})(?![\w-]))"


# Abbreviations that stand before a name, and so end no sentence.
TITLES = words("""
    Mr Mrs Ms Mx Messrs Mme Mlle Dr Drs Prof Profs Assoc Asst Cllr Cllrs Ald Rev Revd Fr Msgr Ven
    Rt Hon Sen Sens Rep Reps Gov Govs Pres Amb Atty Sec Cmsr Comm Gen Lt Lieut Col Maj Capt Cpt
    Cmdr Cdr Adm Brig Sgt Cpl Pvt Pte Pfc Spc Det Insp Supt Const Mt Mts Ft Ste
    St Sts Mgr Dir Treas Asm Assemb Del Adv Engr Smt Sra Srta Br Sr Bro Cde Gp Sqn Flt
""")

# Abbreviations, in lower case, that end a sentence only before one of the STARTERS.
ABBREVIATIONS = words("""
    approx appx appr abt est estd ca cf viz vs v e.g i.e incl excl esp resp avg orig prev
    dept depts univ inst assn natl intl govt corp inc ltd co bros mfg plc jr ave blvd rd hwy
    tel attn acct pkg qty amt misc lat spp subsp var syn aka a.k.a lit abbr trans
""")

# Abbreviations, in lower case, that a number follows.
BEFORE_NUMBERS = words("""
    no nos nr vol vols p pp para paras art arts sec secs sect ch chap cl fig figs eq eqs ref refs
    tab tbl app ext apt rm op ver rev ed min max c b d fl r pop rs reg regs sch ord pt
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri
""")

# Words that have a capital only at the start of a sentence.
STARTERS = words("""
    The An It Its He His She Her They Their We Our You Your This That These Those There Here
    But And Or So Yet However If When While Although Though Because Since After Before As At By For
    From In On To With What Which Who Why How Then Now Some Many Most All Each Both None Not
""")

# Words after which a sentence cannot stop.
UNFINISHED = words("""
    a an the of in on at to for from by with without and or but nor that which who whose whether
    if as than no not never is are was were be been has have had will would its their his our
""")

AUXILIARIES = words("is are was were has have had will would can cannot must does did do")

# Short lines in web pages that head nothing.
PAGE_FURNITURE = {
    *words("advertisement advertisements ad sponsored share tweet email print comments subscribe"),
    *words("facebook twitter close loading video photo"),
    *("story continued below", "story continues below", "continue reading", "read more"),
    *("continue reading the main story", "article continues below", "show full article"),
}

# Words by which a sentence points to the list or table under it.
POINTERS = words("following follows these below here table list listed include includes")

PERSONAL = words("he she his her him")
PRONOUNS = PERSONAL | words("it they its their them")
DEMONSTRATIVES = words("this these that those both such")

# Words that open a phrase before the subject, as in "In 1990, she moved".
OPENERS = words("""
    in on at by for from with as after before during since until when while although though but
    and yet so however later then also there today now meanwhile afterwards eventually despite to
""")
PARTICIPLES = words("born built known made written sold held found won led run grown")

# Labels, in lower case, that change what the words after them mean.
QUESTION_LABELS = words("q question")
ANSWER_LABELS = words("a answer ans")
DOUBTED_LABELS = words("""
    myth myths claim claims claimed rumor rumour rumors rumours misconception hoax fiction false
    fake lie allegation falsehood misinformation wrong incorrect untrue
""")
TRUSTED_LABELS = words("fact facts truth reality true verdict rating ruling correction")

# Words in a label that names a section or a field, and so no speaker.
SECTION_LABELS = words("""
    abstract aim aims analysis background caution conclusion conclusions context definition
    description design discussion example examples finding findings implications importance
    interpretation intervention interventions introduction limitation limitations material
    materials measure measures measurement measurements method methods methodology note notes nb
    objective objectives outcome outcomes overview participants patients population purpose
    relevance result results setting settings significance summary update updated warning data
    study case rationale hypothesis subject subjects evidence registration funding sample
    important notice tip step source sources title name date time location address price cost
    status contact email phone from to cc re ps watch watched read related more also see video photo
    photos image listen breaking exclusive editor's advertisement copyright author keywords
    section chapter part article figure table reason problem solution issue cause action decision
    key messages highlights poll dear error info todo policy rule scope details comment comments
""")

# Words that mark a label as a person's.
ROLES = words("""
    mr mrs ms dr prof sen rep gov cllr senator president mayor governor councillor minister
    secretary judge chair chairman chairwoman moderator host interviewer speaker reporter witness
""")
